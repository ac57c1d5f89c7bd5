#include <fmt/format.h>

#include "descent/fit/assembly.hpp"
#include "descent/fit/fit_plan.hpp"
#include "descent/fit/observers.hpp"
#include "descent/fit/parallelism.hpp"
#include "descent/model/metrics/scorer.hpp"

namespace descent {
namespace {

FitResult refit_member(const Plan& plan, std::size_t member, const Summary& trained, StopWhen& stop,
                       Observer& observer, Cluster& cluster) {
  const std::int64_t epochs = trained.best_epoch;
  Plan on_all_rows = make_refit_plan(plan, member, epochs);
  if (trained.was_cut_short) {
    // Its last epoch may have been far from whole.
    const std::int64_t before =
        plan.networks[member * plan.networks_per_member()].steps_per_epoch();
    on_all_rows.config.train.max_steps =
        std::vector{trained.steps * on_all_rows.first().steps_per_epoch() / before};
  }
  observer.info(fmt::format("refitting {}on {} rows for {} epochs",
                            plan.members.size() > 1 ? fmt::format("member {} ", member + 1) : "",
                            on_all_rows.row_counts().train, epochs));
  Observers observers;
  observers.add(stop);
  observers.add(
      observer.observe_part(member == 0 ? "refit" : fmt::format("refits/{}", member + 1)));
  return fit(on_all_rows, observers, cluster);
}

void renew_test_metrics(const Plan& plan, FitResult& result, const Cluster& cluster) {
  ThreadPool pool(threads_for_networks(plan, cluster));
  BatchPredictor predictor(*result.model, plan.table(), pool);
  const Metrics tested = score(predictor, plan.first().data->split.test, "test_");
  for (Metric& metric : result.summary.metrics) {
    metric.value = metric.name.starts_with("test_") ? value_of(tested, metric.name) : metric.value;
  }
}

}  // namespace

void refit(const Plan& plan, TimeBudget& budget, FitResult& result, Observer& observer,
           Cluster& cluster) {
  Summary& summary = result.summary;
  bool is_late = false;
  StopWhen stop([&](const Progress& progress) {
    is_late = budget.is_spent();
    return observer.should_stop(progress) || is_late;
  });
  const std::vector<Summary> members =
      plan.config.ensemble ? summary.members : std::vector{summary};
  std::vector<Model> models;
  std::vector<double> weights;
  for (std::size_t member = 0; member < members.size(); ++member) {
    if (members[member].weight == 0) {
      continue;
    }
    FitResult own = refit_member(plan, member, members[member], stop, observer, cluster);
    if (is_late && own.summary.status == Status::interrupted) {
      observer.warn(
          "train.time_limit leaves no time for the refit; the model is the one before it");
      summary.was_cut_short = true;
      return;
    }
    if (own.summary.status != Status::completed) {
      summary.status = own.summary.status;
      summary.message = own.summary.message.empty() ? "" : "refit: " + own.summary.message;
      return;
    }
    models.push_back(std::move(*own.model));
    weights.push_back(members[member].weight);
  }
  // The head and the validation metrics stay, as no rows are left to fit or score them on.
  summary.refitted = true;
  result.model = make_model(plan.config.loss, join_members(plan, models, weights).networks,
                            plan.table().schema(), result.model->head);
  renew_test_metrics(plan, result, cluster);
}

}  // namespace descent
