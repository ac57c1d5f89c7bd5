#include "train_command.hpp"

#include <fmt/core.h>

#include "console.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/report/loss_plotter.hpp"
#include "descent/report/plan_tables.hpp"
#include "descent/train/read_config.hpp"
#include "descent/train/run.hpp"
#include "exit_status.hpp"
#include "progress_display.hpp"

namespace trainer {
namespace {

using descent::Plan;
using descent::Status;
using descent::Summary;
using descent::Value;

void print_plan(const Plan& plan, bool json) {
  const descent::TextTable columns = descent::column_table(*plan.data->table);
  const descent::TextTable parameters = descent::parameter_table(plan);
  if (json) {
    const Value data = summary_to_value({}, *plan.data);
    print(to_pretty_json(Value::map({{"status", "dry_run"},
                                     {"task", data.at("task")},
                                     {"rows", data.at("rows")},
                                     {"columns", data.at("columns")},
                                     {"steps", plan.total_steps()},
                                     {"parameters", table_to_value(parameters)},
                                     {"config", to_value(plan.config)}})));
    return;
  }
  const descent::Split& split = plan.data->split;
  print(fmt::format("{}\n{}\n", format_table(columns), format_table(parameters)));
  print(fmt::format("{} with {} loss; {} training, {} validation and {} test rows\n",
                    name_of(plan.config.data.task), plan.config.loss.type(), split.train.size(),
                    split.validation.size(), split.test.size()));
  print(fmt::format("{} parameters in about {}; {} epochs of {} steps\n",
                    descent::format_count(plan.weight_count),
                    descent::format_bytes(plan.memory_bytes), plan.config.train.epochs,
                    plan.steps_per_epoch()));
}

void print_summary(const Summary& summary, const std::filesystem::path& folder) {
  print(fmt::format("{} after {} epochs ({} steps) in {}; the model is that of epoch {}\n",
                    summary.stopped_early ? "stopped early" : "completed", summary.epochs,
                    summary.steps, format_duration(summary.seconds), summary.best_epoch));
  for (const auto& [name, value] : summary.metrics) {
    print(fmt::format("  {:<30}{}\n", name, descent::format_metric(value)));
  }
  print(fmt::format("results are in {}\n", folder.string()));
}

}  // namespace

int train_command(const TrainArguments& arguments) {
  Console console(arguments.quiet);
  descent::MemoryLog preparation(&console);
  const descent::Config config = descent::read_config(arguments.config, arguments.overrides);
  const Plan plan = make_plan(config, load_dataset(config, preparation), preparation);
  if (arguments.dry_run) {
    print_plan(plan, arguments.json);
    return exit_status::done;
  }

  ProgressDisplay display(console);
  descent::LossPlotter plotter;
  const descent::RunOptions options{
      .folder = arguments.out.empty() ? descent::new_run_folder(arguments.config)
                                      : std::filesystem::path(arguments.out),
      .existing = arguments.overwrite ? descent::Existing::overwrite : descent::Existing::refuse,
      .observers = {&display, &plotter},
      .earlier = preparation};
  const Summary summary = run(plan, options, console);

  if (arguments.json) {
    print(to_pretty_json(summary_to_value(summary, *plan.data)));
  } else if (summary.status == Status::completed && !arguments.quiet) {
    print_summary(summary, options.folder);
  }
  if (summary.status == Status::diverged) {
    console.error(summary.message);
    return exit_status::diverged;
  }
  return exit_status::done;
}

}  // namespace trainer
