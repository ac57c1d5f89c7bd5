#include "checks.hpp"

#include <fmt/format.h>

#include <chrono>

#include "descent/formats/files.hpp"
#include "descent/report/markup.hpp"
#include "exit_status.hpp"

namespace trainer {
namespace {

constexpr std::string_view junit_opening =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"trainer\">\n";

/// `outcome` is the element that holds the text: `failure`, `error` or `system-out`.
std::string test_case(const std::string& name, std::string_view outcome, const std::string& text) {
  const std::string safe = descent::escape_markup(text);
  return fmt::format(
      "    <testcase classname=\"trainer\" name=\"{0}\"><{1}{2}>{3}</{1}></testcase>\n",
      descent::escape_markup(name), outcome,
      outcome == "system-out" ? "" : fmt::format(" message=\"{}\"", safe), safe);
}

}  // namespace

void Checks::declare(Arguments& arguments) {
  arguments.value("--junit", "FILE", junit_, "Write each check as a test case, in JUnit's XML");
}

int Checks::record(const std::string& name, Console& console, const std::function<int()>& work) {
  if (junit_.empty()) {
    return work();
  }
  descent::refuse_other_extension(junit_, {".xml"});
  descent::claim_output(junit_, junit_opening);
  const auto began = std::chrono::steady_clock::now();
  const auto finish = [&](const std::string& error) {
    write(name, error,
          std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  };
  // A command that is killed must not leave an earlier one's success.
  if (std::filesystem::is_regular_file(std::filesystem::symlink_status(junit_))) {
    finish("it did not come to an end");
  }
  int status = exit_status::done;
  try {
    status = work();
  } catch (const std::exception& error) {
    finish(error.what());
    throw;
  }
  const bool has_worked = status == exit_status::done || status == exit_status::expectation_missed;
  finish(has_worked ? "" : fmt::format("exit status {}\n{}", status, console.last_error()));
  return status;
}

int Checks::enforce(const descent::Expectations& expectations, const descent::Metrics& metrics,
                    Console& console) {
  expected_ = check_expectations(expectations, metrics);
  const std::vector<std::string> missed = descent::missed_expectations(expected_);
  for (const std::string& sentence : missed) {
    console.error(sentence);
  }
  return missed.empty() ? exit_status::done : exit_status::expectation_missed;
}

void Checks::write(const std::string& name, const std::string& error, double seconds) const {
  std::string cases = test_case(name, error.empty() ? "system-out" : "error", error);
  for (const auto& [metric, check] : expected_.entries()) {
    cases += test_case("expect." + metric, check.at("met").boolean() ? "system-out" : "failure",
                       descent::describe_check(metric, check));
  }
  descent::write_file(
      junit_,
      fmt::format("{}  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" "
                  "time=\"{:.3f}\">\n{}  </testsuite>\n</testsuites>\n",
                  junit_opening, name, 1 + expected_.entries().size(),
                  descent::missed_expectations(expected_).size(), error.empty() ? 0 : 1, seconds,
                  cases),
      descent::Sync::no);
}

}  // namespace trainer
