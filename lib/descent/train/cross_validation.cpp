#include "descent/train/cross_validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include "descent/core/text.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "descent/model/model_file.hpp"
#include "descent/train/fold_board.hpp"
#include "descent/train/fold_sharing.hpp"
#include "descent/train/out_of_fold.hpp"
#include "descent/train/resume.hpp"

namespace descent {
namespace {

/// What the folds' folders hold from earlier starts.
struct EarlierFolds {
  std::vector<FoldBoard::Standing> standings;
  /// Only those of finished folds count.
  std::vector<Summary> summaries;
};

/// Throws InputError if any fold cannot go on, before another has begun to.
EarlierFolds find_earlier_folds(const Plan& plan, const RunFolder& top) {
  EarlierFolds earlier{std::vector<FoldBoard::Standing>(plan.folds.size()),
                       std::vector<Summary>(plan.folds.size())};
  for (std::size_t fold = 0; fold < plan.folds.size(); ++fold) {
    if (!std::filesystem::exists(top.fold_path(fold))) {
      continue;
    }
    const RunFolder folder(top.fold_path(fold), Existing::resume, plan.input_files());
    MemoryLog said_again_by_the_fold;
    const Resumption found = find_resumption(plan.folds[fold], folder, said_again_by_the_fold);
    const Progress progress = found.checkpoint ? found.checkpoint->progress : Progress();
    // The mean curve needs a fold's whole history, which only its last checkpoint has.
    const bool is_finished = found.finished && found.finished->steps == progress.step;
    earlier.standings[fold] = {progress.history, progress.step, is_finished};
    earlier.summaries[fold] = found.finished.value_or(Summary());
  }
  return earlier;
}

/// The folds after the first that diverged do not count, however far they came meanwhile.
Summary combine_folds(std::vector<Summary> folds) {
  const auto diverged = std::ranges::find(folds, Status::diverged, &Summary::status);
  if (diverged != folds.end()) {
    folds.erase(diverged + 1, folds.end());
    return {.status = Status::diverged,
            .message = fmt::format("fold {}: {}", folds.size(), folds.back().message),
            .epochs = folds.back().epochs,
            .steps = folds.back().steps,
            .folds = folds};
  }
  Summary summary{.stopped_early = std::ranges::all_of(folds, &Summary::stopped_early)};
  std::vector<std::int64_t> best_epochs;
  for (const Summary& fold : folds) {
    summary.status = fold.status == Status::completed ? summary.status : fold.status;
    summary.epochs = std::max(summary.epochs, fold.epochs);
    summary.steps = std::max(summary.steps, fold.steps);
    best_epochs.push_back(fold.best_epoch);
  }
  std::ranges::sort(best_epochs);
  const bool all_have_models = best_epochs.front() > 0;
  summary.best_epoch = all_have_models ? best_epochs[(folds.size() - 1) / 2] : 0;
  summary.folds = std::move(folds);
  return summary;
}

/// Takes the folds to their ends. All that it is given must outlive it.
class FoldSession {
 public:
  FoldSession(const Plan& plan, const RunOptions& options, const RunFolder& folder,
              EarlierFolds earlier, Log& log)
      : plan_(plan),
        options_(options),
        folder_(folder),
        earlier_(std::move(earlier)),
        log_(folder / "train.log", options.earlier, log),
        board_(plan, options, folder, log_, earlier_.standings),
        summaries_(earlier_.summaries),
        wanted_(plan.folds.size()) {}

  Summary run_to_end() {
    train_folds();
    Summary summary = combine_folds(summaries_);
    summary.folder = std::filesystem::absolute(folder_.path());
    std::optional<Model> ensemble;
    if (summary.best_epoch > 0) {
      ensemble = load_ensemble();
      summary.metrics = save_and_score(*ensemble, summary.fold_metrics());
    } else {
      std::filesystem::remove(folder_ / model_file_name);
      std::filesystem::remove(folder_ / out_of_fold_file_name);
    }
    summary.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    log_.record(summary);
    board_.end(summary, ensemble ? &*ensemble : nullptr);
    folder_.save_summary(summary_to_value(summary, *plan_.data), options_.sync);
    return summary;
  }

 private:
  void train_folds() {
    const std::size_t at_once = count_folds_at_once(plan_, *options_.cluster);
    const Split& split = plan_.data->split;
    log_.info(fmt::format("training {} folds of {} parameters on {} rows ({} more for test)",
                          plan_.folds.size(), format_count(plan_.weight_count), split.train.size(),
                          split.test.size()));
    log_.info(fmt::format("kernels: {}; ranks: {}; folds at a time: {}", kernels::instruction_set(),
                          options_.cluster->size(), at_once));
    if (std::ranges::any_of(earlier_.standings, [](const auto& fold) { return fold.step > 0; })) {
      log_.info("resuming each fold where it stood");
    }
    std::atomic<std::size_t> next = 0;
    Team(at_once).run(at_once, [&](std::size_t) {
      try {
        for (std::size_t fold = next++; fold < wanted_; fold = next++) {
          train_fold(fold, at_once);
        }
      } catch (...) {
        give_up_from(0);
        throw;
      }
    });
  }

  void train_fold(std::size_t fold, std::size_t at_once) {
    const bool is_finished = earlier_.standings[fold].is_finished;
    options_.cluster->broadcast(is_finished ? "" : "train", 0);
    if (is_finished) {
      return;
    }
    std::filesystem::remove(folder_.fold_path(fold) / "summary.json");
    Plan plan = plan_.folds[fold];
    plan.runs_at_once = plan_.runs_at_once;
    plan.folds_at_once = at_once;
    FoldBoard::Line line(board_, fold);
    RunOptions own = options_;
    own.folder = folder_.fold_path(fold);
    own.existing = Existing::resume;
    own.observers = {&line};
    own.earlier = {};
    own.should_stop = [&](const Progress& progress) {
      return fold >= wanted_ || (options_.should_stop && options_.should_stop(progress));
    };
    summaries_[fold] = run(plan, own, line);
    if (summaries_[fold].status == Status::diverged) {
      // Earlier folds go on, so that which one is blamed does not depend on which was faster.
      give_up_from(fold + 1);
    }
  }

  void give_up_from(std::size_t fold) {
    const std::lock_guard lock(giving_up_);
    wanted_ = std::min(wanted_.load(), fold);
  }

  Model load_ensemble() const {
    std::vector<Model::Member> members;
    for (std::size_t fold = 0; fold < plan_.folds.size(); ++fold) {
      members.push_back(load_model(folder_.fold_path(fold)).members.front());
    }
    return make_model(plan_.config.model.architecture, plan_.config.loss, std::move(members),
                      plan_.data->table->schema());
  }

  Metrics save_and_score(const Model& ensemble, const std::vector<Metrics>& of_folds) const {
    const Dataset& data = *plan_.data;
    Team team(threads_for_folds(plan_, *options_.cluster));
    Metrics metrics{{"train_loss", value_of(mean_of(of_folds), "train_loss")}};
    OutOfFold out_of_fold(ensemble, data, team);
    std::ranges::copy(out_of_fold.metrics(), std::back_inserter(metrics));
    out_of_fold.save(folder_ / out_of_fold_file_name, options_.sync);
    if (!data.split.test.empty()) {
      Inference inference(ensemble, *data.table, team);
      std::ranges::copy(score(inference, data.split.test, "test_"), std::back_inserter(metrics));
    }
    save_model(folder_ / model_file_name, ensemble, options_.sync);
    return metrics;
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Plan& plan_;
  const RunOptions& options_;
  const RunFolder& folder_;
  EarlierFolds earlier_;
  RunLog log_;
  FoldBoard board_;
  std::vector<Summary> summaries_;
  /// The folds from this one on are not begun, or are stopped.
  std::atomic<std::size_t> wanted_;
  std::mutex giving_up_;
};

/// Folds that begin only after the epochs were raised get the first start's schedule too.
void keep_first_schedule(Plan& plan, std::int64_t epochs) {
  if (epochs != plan.config.train.epochs && !plan.config.train.schedule_epochs) {
    plan.set_schedule_epochs(epochs);
  }
}

}  // namespace

Summary cross_validate(Plan plan, const RunOptions& options, const RunFolder& folder, Log& log) {
  std::optional<Summary> finished;
  std::int64_t schedule_epochs = plan.config.train.epochs;
  if (options.existing == Existing::resume) {
    finished = find_resumption(plan, folder, log).finished;
    schedule_epochs = folder.holds_folds() ? first_epochs(folder) : schedule_epochs;
  }
  keep_first_schedule(plan, schedule_epochs);
  EarlierFolds earlier = find_earlier_folds(plan, folder);
  if (finished) {
    log.info("this run is finished; there is nothing to resume");
    return *finished;
  }
  options.cluster->broadcast(std::to_string(schedule_epochs), 0);
  folder.save_config(to_value(plan.config), options.sync);
  std::filesystem::remove(folder / "summary.json");
  return FoldSession(plan, options, folder, std::move(earlier), log).run_to_end();
}

void follow_folds(Plan plan, const RunOptions& options) {
  keep_first_schedule(plan, std::stoll(options.cluster->broadcast("", 0)));
  for (const Plan& fold : plan.folds) {
    if (!options.cluster->broadcast("", 0).empty()) {
      follow_run(fold, options);
    }
  }
}

}  // namespace descent
