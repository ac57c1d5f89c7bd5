#include "support/reference.hpp"

#include <cmath>

#include "descent/formats/json.hpp"
#include "descent/formats/safetensors.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

const Value& expectations() {
  static const Value all = [] {
    Value cases = parse_json(read_file(source_file("tests/reference/expected.json")));
    const Value more = parse_json(read_file(source_file("tests/reference/minimize.json")));
    std::ranges::copy(more.entries(), std::back_inserter(cases.entries()));
    return cases;
  }();
  return all;
}

template <class Numbers>
void check_close(const Numbers& actual, const Value& expected) {
  REQUIRE(actual.size() == expected.items().size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    CHECK(std::abs(actual[i] - expected.items()[i].number()) <= 1e-4);
  }
}

}  // namespace

std::vector<std::string> reference_cases() {
  std::vector<std::string> names;
  for (const auto& [name, expected] : expectations().entries()) {
    names.push_back(name);
  }
  return names;
}

void check_reference_case(const std::string& name, const Arguments& extras,
                          const Arguments& launcher) {
  CAPTURE(name);
  const Value& expected = expectations().at(name);
  const Project project;
  for (const char* file : {"rows.csv", "start.safetensors"}) {
    std::filesystem::copy_file(source_file("tests/reference") / file, project / file);
  }
  project.write("run.yaml", to_json(expected.at("config")));
  const Finished finished =
      Process(launcher + trainer_command(Project::arguments("out", extras)), project.path()).wait();
  CHECK_MESSAGE(finished.status == 0, finished.err);
  if (finished.status != 0) {
    return;
  }
  if (const Value* losses = expected.find("train_loss")) {
    check_close(project.curve("out", "train_loss"), *losses);
  }
  const TensorFile model = load_safetensors(project / "out/model.safetensors");
  for (const auto& [weight, values] : expected.at("weights").entries()) {
    REQUIRE(model.find(weight) != nullptr);
    check_close(model.find(weight)->values(), values);
  }
}

}  // namespace descent::test
