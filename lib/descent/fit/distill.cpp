#include "descent/fit/distill.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/text.hpp"
#include "descent/fit/assembly.hpp"
#include "descent/fit/refit.hpp"
#include "descent/model/metrics/scorer.hpp"
#include "descent/table/split/row_sample.hpp"
#include "descent/train/transfer_set.hpp"

namespace descent {
namespace {

/// `real` is the student's job on the real rows alone.
NetworkJob taught_by(const Model& teacher, const NetworkJob& real) {
  const Config config{.run = real.config, .tree = Value::map(), .start = Start::resumed};
  InitialModel none;
  MemoryLog said_before;
  return make_job(config,
                  std::make_shared<const Dataset>(make_transfer_set(
                      *real.data, teacher, Random(real.config.own_seed(), "distill"))),
                  none, said_before);
}

NetworkJob job_on_all_rows(const Plan& plan) {
  NetworkJob job = plan.students.front();
  job.config.train.fold.reset();

  MemoryLog said_before;
  job.data = std::make_shared<const Dataset>(encode_split(
      job.config, job.data->table, job.data->partition, split_for_refit(plan), {}, said_before));
  return job;
}

void announce_loss(const Summary& summary, Log& log) {
  for (const std::string name : {"validation_loss", "test_loss"}) {
    if (std::ranges::count(summary.metrics, name, &Metric::name) > 0) {
      const double own = value_of(summary.metrics, name);
      const double teachers = value_of(summary.teacher_metrics, name);
      const double loss = (own - teachers) / std::abs(teachers);
      const std::string message =
          fmt::format("distill: the student's {} is {}, and its teacher's {} ({:+.1f}%)", name,
                      format_metric(own), format_metric(teachers), 100 * loss);
      if (constexpr double much = 0.1; loss > much) {
        log.warn(message + "; try a larger distill.model.hidden, or more distill.train.epochs");
      } else {
        log.info(message);
      }
    }
  }
}

/// The student's own training loss is its distance from the teacher, which says nothing of the
/// targets.
void score_training_rows(const Plan& plan, FitResult& result) {
  constexpr std::size_t max_rows = 10'000;
  BatchPredictor predictor(*result.model, plan.table());
  const Metrics scores = score(predictor, sample_of_rows(plan.rows->train, max_rows));
  for (Metric& metric : result.summary.metrics) {
    metric.value = metric.name == "train_loss" ? value_of(scores, "loss") : metric.value;
  }
}

}  // namespace

void distill(const Plan& plan, Scheduler& scheduler, std::size_t threads, FitResult& result,
             Log& log) {
  const std::size_t splits = plan.splits();
  const bool has_final = splits > 1 || result.summary.refitted;
  log.info(fmt::format("distilling the model into one network of {} parameters",
                       format_count(plan.students.front().weight_count)));
  const std::vector<TrainedNetwork> trained =
      scheduler.train_students(splits + (has_final ? 1 : 0), [&](std::size_t index) {
        if (index == splits) {
          return taught_by(*result.model, job_on_all_rows(plan));
        }
        return taught_by(has_final ? result.held_out[index].model : *result.model,
                         plan.students[index]);
      });
  std::vector<Model::Network> networks;
  for (const TrainedNetwork& student : trained) {
    if (student.summary.status != Status::completed) {
      result.summary.status = student.summary.status;
      result.summary.message =
          student.summary.message.empty()
              ? ""
              : fmt::format("distill: {} (the student's settings go under `distill`)",
                            student.summary.message);
      return;
    }
    networks.push_back(student.model->networks.front());
  }
  Model by_split{plan.config.loss, networks, nullptr};
  by_split.networks.resize(splits);
  for (Model::Network& network : by_split.networks) {
    network.weight = 1 / static_cast<double>(splits);
  }
  adopt_student(plan, std::move(by_split), threads, result, log);
  if (has_final) {
    replace_networks(plan, {networks.back()}, threads, result);
  }
  score_training_rows(plan, result);
  announce_loss(result.summary, log);
}

}  // namespace descent
