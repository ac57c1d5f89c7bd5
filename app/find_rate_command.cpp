#include <fmt/format.h>

#include "command.hpp"
#include "console.hpp"
#include "descent/fit/planner.hpp"
#include "descent/formats/json.hpp"
#include "descent/report/rate_plot.hpp"
#include "descent/run/protected_files.hpp"
#include "exit_status.hpp"
#include "run_arguments.hpp"

namespace trainer {
namespace {

class FindRateCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    given_.declare_config(arguments);
    arguments.value("--out", "FILE", plot_, "The SVG image (default: a new one under runs/)");
    arguments.flag("--json", given_.json, "Print the curve and the suggestion as JSON");
    arguments.examples("  trainer find-rate --config run.yaml --set optimizer.type=sgd");
  }

  int run() override {
    given_.check();
    Console console(false);
    const descent::Config config = given_.read_config(descent::Start::fresh);
    if (!plot_.empty()) {
      std::vector<std::filesystem::path> inputs = descent::input_files(config.run);
      inputs.emplace_back(given_.config);
      descent::refuse_to_replace(plot_, inputs);
      descent::protect_run_at(plot_);
      descent::refuse_other_extension(plot_, {".svg"});
    }
    const descent::RateCurve curve = find_rate(plan_run(config, console).first());
    if (curve.rates.empty()) {
      console.error(
          "the loss is not finite even at the lowest rate; look for outliers with --dry-run");
      return exit_status::diverged;
    }
    show(curve);
    if (!curve.suggested) {
      console.error(
          "no rate lowered the loss; see that the inputs can tell the target, and that "
          "`params` does not give each parameter an optimizer of its own");
      return exit_status::diverged;
    }
    return exit_status::done;
  }

 private:
  void show(const descent::RateCurve& curve) const {
    using descent::Value;
    const std::string plot = plot_.empty() ? (given_.make_folder() / "rates.svg").string() : plot_;
    descent::write_file(plot, rate_svg(curve));
    if (given_.json) {
      print(to_pretty_json(Value::map({{"suggested", descent::to_value(curve.suggested)},
                                       {"plot", plot},
                                       {"rates", Value::list_of(curve.rates)},
                                       {"losses", Value::list_of(curve.losses)}})));
      return;
    }
    print(fmt::format("{}\nthe plot is {}\n", rate_text(curve), plot));
    if (curve.suggested) {
      print(fmt::format("suggested: --set optimizer.learning_rate={:g}\n", *curve.suggested));
    }
  }

  RunArguments given_;
  std::string plot_;
};

}  // namespace

std::unique_ptr<Command> find_rate_command() { return std::make_unique<FindRateCommand>(); }

}  // namespace trainer
