#include <fmt/format.h>

#include <charconv>

#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/report/run_reporter.hpp"
#include "descent/report/sweep_page.hpp"
#include "descent/run/baselines.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/sweep/sweep_results.hpp"
#include "exit_status.hpp"
#include "launch.hpp"
#include "run_arguments.hpp"
#include "signals.hpp"
#include "sweep_display.hpp"

namespace trainer {
namespace {

std::optional<std::size_t> parse_count(std::string_view text) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(count)
                                                                  : std::nullopt;
}

std::size_t parse_jobs(const std::string& text, const descent::Cluster& cluster) {
  if (text.empty()) {
    return cluster.cores();
  }
  const std::size_t jobs = parse_count(text).value_or(0);
  if (jobs < 1 || jobs > 1024) {
    throw descent::InputError("--jobs takes a whole number from 1 to 1024, got " +
                              descent::quote(text));
  }
  return jobs;
}

descent::Shard parse_shard(const std::string& text) {
  if (text.empty()) {
    return {};
  }
  const std::vector<std::string> parts = descent::split(text, '/');
  const auto index = parse_count(parts.front());
  const auto count = parse_count(parts.back());
  if (parts.size() != 2 || !index || !count || *count == 0 || *index > *count) {
    throw descent::InputError("--shard takes I/N with I from 1 to N, or from 0 to N - 1, got " +
                              descent::quote(text));
  }
  return {*index, *count};
}

std::string status_of(const descent::Sweep& sweep, bool was_stopped) {
  if (was_stopped) {
    return "interrupted";
  }
  const auto is_final = [](const descent::Trial& trial) { return trial.result.is_final(); };
  if (!std::ranges::all_of(sweep.trials(), is_final)) {
    return "partial";
  }
  return best_trial(sweep) != nullptr ? "completed" : "failed";
}

class SweepCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    given_.declare(arguments);
    arguments.flag("--dry-run", dry_run_, "Check and show the trials; write nothing");
    arguments.value("--jobs", "N", jobs_, "Trials side by side (default: the cores)");
    arguments.value("--shard", "I/N", shard_,
                    "Run every Nth trial, for a job array; all may share one --out");
    arguments.examples(
        "  trainer sweep --config configs/sweep.yaml --out sweeps/a --resume\n"
        "  trainer --config sweeps/a/best.yaml");
  }

  int run() override { return given_.run("sweep", std::bind_front(&SweepCommand::sweep, this)); }

 private:
  int sweep(descent::Cluster& cluster, Console& console, EventStream& events) {
    // Half of the memory is left for the table.
    const double memory = descent::usable_memory() / 2 / static_cast<double>(cluster.neighbours());
    descent::SweepSettings settings{.make_folder = [this] { return given_.make_folder(); },
                                    .existing = given_.existing(),
                                    .jobs = parse_jobs(jobs_, cluster),
                                    .memory = memory,
                                    .shard = parse_shard(shard_),
                                    .cluster = &cluster};
    descent::MemoryLog log(cluster.leads() ? &console : nullptr);
    report_binding(cluster, log);
    const descent::Config config = given_.read_config(descent::Start::fresh);
    descent::Sweep sweep(config, log);
    check_shard(settings.shard, sweep.options());
    warn_of_swept_overrides(sweep.options(), log);

    descent::Plan first = sweep.first_plan();
    first.config.expect = config.run.expect;
    const descent::Expectations expectations = read_baselines(first, config.tree, given_.out);
    if (dry_run_) {
      const std::vector<descent::Value> trials = sweep.preview(given_.resume ? given_.out : "");
      if (cluster.leads()) {
        print_preview(trials, sweep.options(), given_.json);
      }
      return exit_status::done;
    }
    catch_stop_signals();
    SweepDisplay display(console, sweep.options());
    settings.should_stop = [] { return stop_signal() != 0; };
    settings.make_reporter = [](const auto& folder) {
      return std::make_unique<descent::RunReporter>(folder, false);
    };
    follow(sweep, display, events, settings);
    const bool was_stopped = !sweep.run(settings);
    agree_on_stop_signal(cluster);
    console.show_live("");
    return cluster.leads() ? conclude(sweep, was_stopped, expectations, console, events)
                           : exit_status::done;
  }

  static void follow(const descent::Sweep& sweep, SweepDisplay& display, EventStream& events,
                     descent::SweepSettings& settings) {
    using descent::Value;
    const descent::SweepOptions& options = sweep.options();
    settings.on_start = [&] {
      events.start(Value::map({{"version", DESCENT_VERSION},
                               {"folder", absolute(sweep.folder()).string()},
                               {"trials", descent::to_value(options.trials)},
                               {"repeats", options.repeats},
                               {"metric", options.metric}}));
    };
    settings.observe = [&](std::size_t trial, std::int64_t repeat) {
      return events.observe_repeat(Value::map({{"trial", trial}, {"repeat", repeat}}));
    };
    settings.on_result = [&](const descent::Trial& trial, double seconds_left) {
      display.show(trial, seconds_left);
      events.write("trial", trial_to_value(trial, options.metric));
    };
  }

  void check_shard(const descent::Shard& shard, const descent::SweepOptions& options) const {
    if (shard.count > 1 && (options.method == descent::SweepMethod::tpe || options.halving)) {
      throw descent::InputError(
          "--shard is for grid and random sweeps without halving, whose trials need "
          "no results of others; use mpirun instead");
    }
    if (shard.count > 1 && given_.overwrite) {
      throw descent::InputError(
          "--overwrite would remove the other shards' trials; empty the folder first");
    }
  }

  void warn_of_swept_overrides(const descent::SweepOptions& options, descent::Log& log) const {
    for (const std::string& setting : given_.overrides) {
      for (const descent::SweepParameter& parameter : options.parameters.list) {
        if (setting.starts_with(parameter.key + '=')) {
          log.warn(
              fmt::format("--set {} gives way to the sweep's values; to hold the key at one, add "
                          "--set sweep.parameters.{}=null",
                          setting, parameter.key));
        }
      }
    }
  }

  int conclude(descent::Sweep& sweep, bool was_stopped, const descent::Expectations& expectations,
               Console& console, EventStream& events) {
    // Shards that end together take turns, so the last one's table has all their trials.
    const descent::FileLock turn =
        lock_folder(sweep.folder() / "trials", descent::FileLock::Busy::wait);
    sweep.gather_other_shards();
    const std::string status = status_of(sweep, was_stopped);
    const auto [summary, verdicts] = write_sweep_results(sweep, status);
    descent::write_sweep_page(sweep.folder());
    if (given_.json) {
      print(to_pretty_json(summary));
    } else if (given_.prints_text()) {
      print_ranking(sweep, verdicts);
    }
    for (const std::string& edge :
         status == "completed" ? verdicts.edges : std::vector<std::string>()) {
      console.warn(edge);
    }
    if (was_stopped) {
      console.warn("interrupted and saved; continue with --resume --out " +
                   sweep.folder().string());
    }
    events.end(summary);
    if (was_stopped) {
      return exit_status::interrupted + stop_signal();
    }
    const descent::Trial* best = best_trial(sweep);
    if (best == nullptr) {
      return report_failure(sweep, console);
    }
    return status == "completed"
               ? given_.checks.enforce(expectations, best->result.metrics, console)
               : exit_status::done;
  }

  static int report_failure(const descent::Sweep& sweep, Console& console) {
    const std::vector<const descent::Trial*> trials =
        ranked(sweep.trials(), sweep.options().metric);
    if (trials.empty()) {
      return exit_status::done;  // There are more shards than trials.
    }
    console.error(fmt::format("no trial gave a score; trial {}: {}", trials.front()->number,
                              trials.front()->result.message));
    const auto has_diverged = [](const descent::Trial* trial) {
      return trial->result.status == descent::TrialStatus::diverged;
    };
    return std::ranges::all_of(trials, has_diverged) ? exit_status::diverged
                                                     : exit_status::machine_failed;
  }

  RunArguments given_;
  bool dry_run_ = false;
  std::string jobs_;
  std::string shard_;
};

}  // namespace

std::unique_ptr<Command> sweep_command() { return std::make_unique<SweepCommand>(); }

}  // namespace trainer
