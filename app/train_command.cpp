#include <fmt/format.h>

#include "console.hpp"
#include "descent/core/text.hpp"
#include "descent/fit/observers.hpp"
#include "descent/fit/planner.hpp"
#include "descent/formats/json.hpp"
#include "descent/report/metric_tables.hpp"
#include "descent/report/plan_tables.hpp"
#include "descent/report/run_reporter.hpp"
#include "descent/run/baselines.hpp"
#include "descent/run/run.hpp"
#include "descent/run/smoke.hpp"
#include "descent/run/summary_file.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/sweep/trial_planner.hpp"
#include "exit_status.hpp"
#include "launch.hpp"
#include "progress_display.hpp"
#include "run_arguments.hpp"
#include "signals.hpp"

namespace trainer {
namespace {

using descent::Plan;
using descent::Status;
using descent::Summary;
using descent::Value;

void print_plan(const Plan& plan, bool json) {
  const descent::TextTable columns = descent::column_table(plan.table());
  const descent::TextTable parameters = descent::parameter_table(plan.first());
  if (json) {
    const Value data = summary_to_value({}, plan);
    print(to_pretty_json(Value::map({{"status", "dry_run"},
                                     {"task", data.at("task")},
                                     {"rows", data.at("rows")},
                                     {"columns", data.at("columns")},
                                     {"steps", plan.first().total_steps()},
                                     {"parameters", table_to_value(parameters)},
                                     {"config", to_value(plan.config)}})));
    return;
  }
  const descent::Split& split = plan.first().data->split;
  print(fmt::format("{}\n{}\n", format_table(columns), format_table(parameters)));
  if (!plan.description.empty()) {
    print(fmt::format("{} over {} rows, of which the first is:\n", plan.description,
                      plan.row_counts().train));
  }
  print(fmt::format("{} with {} loss; {} training, {} validation and {} test rows\n",
                    name_of(plan.config.data.task), plan.config.loss.type(), split.train.size(),
                    split.validation.size(), split.test.size()));
  print(fmt::format(
      "{} parameters in about {}; {} epochs of {} steps{}\n",
      descent::format_count(plan.first().weight_count),
      descent::format_bytes(plan.first().memory_bytes), plan.first().epochs(),
      plan.first().steps_per_epoch(),
      plan.config.train.steps ? fmt::format(", up to step {}", *plan.config.train.steps) : ""));
}

void print_summary(const Summary& summary, const Plan& plan, const Value& saved,
                   const std::filesystem::path& folder) {
  const std::string model = describe_model(saved);
  const std::string limit = plan.config.train.max_steps ? "train.max_steps" : "train.time_limit";
  print(fmt::format("{} after {} epochs ({} steps) in {};{}the model is {}\n",
                    summary.was_cut_short   ? "cut short by " + limit
                    : summary.converged     ? "converged"
                    : summary.stopped_early ? "stopped early"
                                            : "completed",
                    summary.epochs, summary.steps, format_duration(summary.seconds),
                    descent::lists_members(saved) ? '\n' : ' ', model));
  if (descent::lists_members(saved)) {
    print_table(descent::member_table(saved, "members"),
                {"seconds", "status", "epochs", "test_*", "validation_loss", "best epoch"});
    print("\n");
  }
  if (!summary.folds.empty() && plan.config.data.split_kind() == descent::SplitKind::time) {
    print_table(descent::member_table(saved, "folds"),
                {"status", "epochs", "test_*", "best epoch", "validation_loss"});
    print("\n");
  }
  print_table(descent::metrics_table(saved), {"train", "folds*"});
  if (!summary.threshold.is_null()) {
    print(fmt::format("the threshold is {}\n", descent::format_threshold(summary.threshold)));
  }
  print(fmt::format("results are in {}\n", folder.string()));
}

class TrainCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    given_.declare(arguments);
    arguments.flag("--dry-run", dry_run_, "Show the columns and parameters; write nothing");
    arguments.flag("--smoke", smoke_,
                   "Prove in a few steps that the config works; leave nothing behind");
    arguments.examples(
        "  trainer init rows.csv --target label > run.yaml\n"
        "  trainer --config run.yaml\n"
        "  trainer --config run.yaml --set optimizer.learning_rate=3e-4 --set "
        "'model.hidden=[64,64]'\n"
        "  trainer --config run.yaml --out runs/a --resume\n"
        "  trainer predict runs/a new.csv\n\n"
        "Exit status: 0 done, 1 the machine failed, 2 bad input, 3 training diverged,\n"
        "4 an `expect` threshold was missed, 128 + signal interrupted.");
  }

  int run() override {
    return given_.run(smoke_ ? "smoke" : "train", std::bind_front(&TrainCommand::train, this));
  }

 private:
  int train(descent::Cluster& cluster, Console& console, EventStream& events) {
    if (dry_run_ && smoke_) {
      throw descent::InputError("--dry-run and --smoke exclude each other; keep one");
    }
    descent::RunOptions options{.folder = {}, .existing = given_.existing(), .cluster = &cluster};
    options.earlier.pass_on_to(cluster.leads() ? &console : nullptr);
    report_binding(cluster, options.earlier);
    const descent::Config config = given_.read_config(given_.start());
    if (config.run.sweep && !smoke_) {
      options.earlier.warn(
          "this trains once; `trainer sweep` is what runs the config's `sweep` section");
    }
    if (smoke_) {
      return cluster.leads() ? smoke(config, console, events) : exit_status::done;
    }
    Plan plan = plan_run(config, options.earlier);
    plan.config.expect = read_baselines(plan, config.tree, given_.out);
    if (dry_run_) {
      if (cluster.leads()) {
        print_plan(plan, given_.json);
      }
      return exit_status::done;
    }

    catch_stop_signals();
    descent::StopWhen signalled(
        [&](const descent::Progress&) { return agree_on_stop_signal(cluster) != 0; });
    if (!cluster.leads()) {
      follow_run(plan, cluster, signalled);
      return exit_status::done;
    }
    ProgressDisplay display(console);
    descent::Observers observers;
    observers.add(signalled);
    observers.add(display);
    options.make_reporter = [](const auto& folder) {
      return std::make_unique<descent::RunReporter>(folder, true);
    };
    options.folder = given_.make_folder();
    observers.add(events.observe_run(Value::map({{"version", DESCENT_VERSION},
                                                 {"folder", absolute(options.folder).string()},
                                                 {"epochs", plan.first().epochs()},
                                                 {"steps", plan.first().total_steps()},
                                                 {"networks", plan.networks.size()},
                                                 {"config", to_value(plan.config)}})));
    const Summary summary = descent::run(plan, options, observers);
    const Value saved = summary_to_value(summary, plan, options.folder);
    if (given_.json) {
      print(to_pretty_json(saved));
    } else if (summary.status == Status::completed && given_.prints_text()) {
      print_summary(summary, plan, saved, options.folder);
    }
    const int status = conclude(summary, plan, options.folder, console);
    events.end(saved);
    return status;
  }

  int smoke(const descent::Config& config, Console& console, EventStream& events) const {
    const std::vector<descent::SmokePlan> plans = make_smoke_plans(config, console);
    const Plan& plan = plans.front().plan;
    if (config.run.sweep) {
      descent::TrialPlanner(config, console).validate_settings(descent::Space(config));
    }
    const Summary summary = run_smoke(plans);
    const Value saved = summary_to_value(summary, plan);
    events.end(saved);
    if (given_.json) {
      print(to_pretty_json(saved));
    }
    if (summary.status == Status::diverged) {
      console.error(summary.message);
      return exit_status::diverged;
    }
    if (given_.prints_text()) {
      print(fmt::format(
          "smoke run passed: {} steps on {} rows{}, saved, resumed and predicted\n", summary.steps,
          plan.row_counts().train,
          plans.size() > 1 ? fmt::format(" for each of {} members", plans.size()) : ""));
    }
    return exit_status::done;
  }

  int conclude(const Summary& summary, const Plan& plan, const std::filesystem::path& folder,
               Console& console) {
    if (summary.status == Status::diverged) {
      console.error(summary.message);
      return exit_status::diverged;
    }
    if (summary.status == Status::interrupted) {
      console.warn(fmt::format("interrupted and saved at step {}; continue with --resume --out {}",
                               summary.steps, folder.string()));
      return exit_status::interrupted + stop_signal();
    }
    if (!summary.message.empty()) {
      throw descent::InputError(summary.message);
    }
    return given_.checks.enforce(plan.config.expect, summary.metrics, console);
  }

  RunArguments given_;
  bool dry_run_ = false;
  bool smoke_ = false;
};

}  // namespace

std::unique_ptr<Command> train_command() { return std::make_unique<TrainCommand>(); }

}  // namespace trainer
