#include <fmt/format.h>

#include "command.hpp"
#include "console.hpp"
#include "descent/compare/comparison.hpp"
#include "descent/core/error.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/report/comparison_plot.hpp"
#include "descent/report/comparison_table.hpp"
#include "descent/run/protected_files.hpp"
#include "descent/run/run_record.hpp"
#include "exit_status.hpp"

namespace trainer {
namespace {

class CompareCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.values("RUN_OR_SWEEP", "", folders_, "Folders of runs, sweeps or trials");
    arguments.values("--by", "KEY", keys_,
                     "Group the settings by this key (default: each by itself)");
    arguments.value("--metric", "NAME", metric_, "Default: the first sweep's, or validation_loss");
    arguments.flag("--json", json_, "Print JSON");
    arguments.flag("--csv", csv_, "Print CSV");
    arguments.flag("--markdown", markdown_, "Print a Markdown table");
    arguments.value("--out", "FILE", out_, "Also draw the loss curves, as SVG");
    arguments.examples(
        "  trainer compare sweeps/a --by optimizer.type --out optimizers.svg\n"
        "  trainer compare runs/* --metric validation_accuracy --markdown");
  }

  int run() override {
    check();
    Console console;
    const std::vector<descent::Candidate> candidates =
        descent::read_candidates({folders_.begin(), folders_.end()});
    const descent::Grouping grouping = group_by(candidates, keys_);
    const descent::Comparison comparison =
        compare(candidates, grouping, metric_for(candidates), console);
    warn_of_edges(comparison, candidates, grouping, console);
    if (!out_.empty()) {
      descent::write_file(out_, comparison_svg(comparison), descent::Sync::no);
    }
    show(comparison, console);
    return exit_status::done;
  }

 private:
  void check() const {
    if (std::ranges::count(std::array{json_, csv_, markdown_}, true) > 1) {
      throw descent::InputError("--json, --csv and --markdown exclude each other; keep one");
    }
    if (!out_.empty()) {
      descent::refuse_other_extension(out_, {".svg"});
      std::ranges::for_each(
          folders_, [&](const std::string& folder) { descent::protect_runs(out_, folder); });
    }
  }

  std::string metric_for(const std::vector<descent::Candidate>& candidates) const {
    if (!metric_.empty()) {
      return metric_;
    }
    const std::filesystem::path file = std::filesystem::path(folders_.front()) / "sweep.yaml";
    const std::string own = exists(file)
                                ? descent::read_saved_config(file).at("sweep").at("metric").text()
                                : "validation_loss";
    return own == "validation_loss" ? default_metric(candidates) : own;
  }

  void show(const descent::Comparison& comparison, Console& console) const {
    if (json_) {
      print(to_pretty_json(comparison_to_value(comparison)));
    } else if (csv_) {
      print(comparison_csv(comparison));
      console.info(comparison.basis);
    } else if (markdown_) {
      print(
          fmt::format("{}\n{}\n", markdown_table(comparison_table(comparison)), comparison.basis));
    } else {
      print_table(comparison_table(comparison), {"settings", "runs"});
      print(comparison.basis + '\n');
    }
  }

  std::vector<std::string> folders_;
  std::vector<std::string> keys_;
  std::string metric_;
  std::string out_;
  bool json_ = false;
  bool csv_ = false;
  bool markdown_ = false;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace trainer
