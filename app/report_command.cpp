#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "command.hpp"
#include "console.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/files.hpp"
#include "descent/report/comparison_page.hpp"
#include "descent/report/run_page.hpp"
#include "descent/report/sweep_page.hpp"
#include "descent/run/protected_files.hpp"
#include "exit_status.hpp"

namespace trainer {
namespace {

using descent::RunRecord;

/// `fault` is why a sweep's folder will not do in a run's place.
RunRecord read_run(const std::filesystem::path& folder, std::string_view fault) {
  if (exists(folder / "sweep.yaml") && !exists(folder / "metrics.csv")) {
    throw descent::InputError(fmt::format("{}: {}; name one of its trials, such as {}",
                                          folder.string(), fault,
                                          (folder / "trials/0001").string()));
  }
  return RunRecord::read(folder);
}

/// Runs go by their folders' names, or if two are the same by the paths as given, of which an
/// absolute one keeps its last two parts.
std::vector<RunRecord> read_compared_runs(const std::vector<std::string>& folders) {
  std::vector<RunRecord> runs;
  runs.reserve(folders.size());
  for (const std::string& folder : folders) {
    runs.push_back(read_run(folder, "this is a sweep, which `trainer compare` takes"));
  }
  const auto is_repeated = [&](const RunRecord& run) {
    return std::ranges::count(runs, run.name, &RunRecord::name) > 1;
  };
  if (std::ranges::any_of(runs, is_repeated)) {
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const std::filesystem::path folder =
          absolute(std::filesystem::path(folders[i]) / "").lexically_normal().parent_path();
      runs[i].name = std::filesystem::path(folders[i]).is_absolute()
                         ? (folder.parent_path().filename() / folder.filename()).string()
                         : folders[i];
    }
  }
  return runs;
}

class ReportCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.values("RUN", "", folders_,
                     "A run's or a sweep's folder, or several runs to compare");
    arguments.value("--out", "FILE", out_,
                    "Default: the folder's report.html, or comparison.html for several");
    arguments.flag("--importance", importance_, "Add how much one run's model needs each column");
    arguments.examples(
        "  trainer report runs/a --importance\n"
        "  trainer report runs/a runs/b --out a-and-b.html");
  }

  int run() override {
    const std::filesystem::path file = destination();
    descent::write_file(file, draw(), descent::Sync::no);
    if (out_.empty()) {
      print(file.string() + '\n');
    }
    return exit_status::done;
  }

 private:
  std::filesystem::path destination() const {
    if (out_.empty()) {
      return folders_.size() > 1
                 ? "comparison.html"
                 : std::filesystem::path(folders_.front()) / descent::page_file_name;
    }
    for (const std::string& folder : folders_) {
      descent::protect_runs(out_, folder);
    }
    descent::refuse_other_extension(out_, {".html", ".htm"});
    return out_;
  }

  std::string draw() const {
    const std::string& first = folders_.front();
    const bool is_one_run = folders_.size() == 1 && !descent::holds_sweep_results(first);
    if (importance_ && !is_one_run) {
      throw descent::InputError(
          "--importance is about one model; name a single run, or one trial of a sweep");
    }
    if (is_one_run) {
      return draw_run(first);
    }
    if (folders_.size() == 1) {
      return blaming_the_folders([&] { return descent::sweep_page(first); });
    }
    const std::vector<RunRecord> runs = read_compared_runs(folders_);
    return blaming_the_folders([&] { return comparison_page(runs); });
  }

  std::string draw_run(const std::string& folder) const {
    const RunRecord record =
        read_run(folder, "this sweep has no results yet, as they are written when it stops");
    std::optional<descent::Importance> importance;
    if (importance_) {
      Console console(true);
      importance = descent::importance_of_run(folder, console);
    }
    return blaming_the_folders([&] { return run_page(record, importance); });
  }

  /// A file that parses but lacks a part is only found out while drawing.
  std::string blaming_the_folders(const std::function<std::string()>& draw_page) const {
    try {
      return draw_page();
    } catch (const descent::InputError& error) {
      throw descent::InputError(
          fmt::format("{}: a file here is damaged ({}); restore it, or train again",
                      descent::join(folders_), error.what()));
    }
  }

  std::vector<std::string> folders_;
  std::string out_;
  bool importance_ = false;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace trainer
