// How the results of a fit's networks become the result of the fit.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "descent/fit/assembly.hpp"
#include "descent/fit/fit_plan.hpp"

namespace descent {
namespace {

/// Of networks that together make one model. Those after the first that diverged do not count,
/// however far they came meanwhile.
Summary summary_of_parts(const std::vector<Summary>& parts) {
  Summary whole{.stopped_early = true};
  std::vector<std::int64_t> best_epochs;
  for (const Summary& part : parts) {
    whole.members.push_back(part);
    if (part.status == Status::diverged) {
      return {.status = Status::diverged,
              .message = part.message,
              .epochs = part.epochs,
              .steps = part.steps,
              .members = whole.members};
    }
    whole.status = part.status == Status::completed ? whole.status : part.status;
    whole.stopped_early = whole.stopped_early && part.stopped_early;
    whole.was_cut_short = whole.was_cut_short || part.was_cut_short;
    whole.epochs = std::max(whole.epochs, part.epochs);
    whole.steps = std::max(whole.steps, part.steps);
    whole.seconds += part.seconds;
    best_epochs.push_back(part.best_epoch);
  }
  std::ranges::sort(best_epochs);
  if (best_epochs.front() > 0) {
    whole.best_epoch = best_epochs[(parts.size() - 1) / 2];
    whole.metrics = {{"train_loss", value_of(mean_of(metrics_of(parts)), "train_loss")}};
  }
  return whole;
}

/// One member's networks, if it was begun. Its `members` are those.
std::optional<FitResult> result_of_member(const Plan& plan, std::size_t member,
                                          const NetworkResults& trained) {
  std::vector<Summary> summaries;
  Model model{plan.config.loss, {}, nullptr};
  const std::size_t count = plan.networks_per_member();
  for (std::size_t network = member * count; network < (member + 1) * count; ++network) {
    if (const std::optional<FitResult>& result = trained.networks[network]) {
      Summary& own = summaries.emplace_back(result->summary);
      own.folder = plan.has_parts() ? plan.folder_of_network(network) : "";
      own.message.insert(
          0, own.message.empty() || own.folder.empty() ? "" : plan.name_of_network(network) + ": ");
      own.weight = plan.networks[network].weight;
      if (result->model) {
        model.networks.emplace_back(result->model->networks.front()).weight = own.weight;
      }
    }
  }
  if (summaries.empty()) {
    return std::nullopt;
  }
  FitResult result{summary_of_parts(summaries)};
  result.summary.folder = count == 1 ? summaries.front().folder : "";
  if (result.summary.best_epoch > 0) {
    result.model = std::move(model);
  }
  return result;
}

/// A member that diverged is left out, unless all did.
Summary summary_of_members(const std::vector<FitResult>& members, Log& log) {
  std::vector<Summary> sound;
  for (const FitResult& member : members) {
    if (member.summary.status != Status::diverged) {
      sound.push_back(member.summary);
    }
  }
  const auto first =
      std::ranges::find_if(members, [](const FitResult& one) { return one.model.has_value(); });
  Summary whole = sound.empty() ? members.front().summary : summary_of_parts(sound);
  whole.members.clear();
  for (const FitResult& member : members) {
    whole.members.emplace_back(member.summary).weight = 0;
    if (member.summary.status == Status::diverged && !sound.empty()) {
      log.warn(member.summary.message + ". The ensemble does without this member");
    }
  }
  const Summary& leading = (first != members.end() ? *first : members.front()).summary;
  whole.best_epoch = leading.best_epoch;
  whole.metrics = leading.metrics;
  whole.folds = leading.members;
  return whole;
}

void announce(const Thresholds& thresholds, Log& log) {
  if (!thresholds.values.empty()) {
    log.info(fmt::format("decision: a probability above {:.4g} counts as positive",
                         fmt::join(thresholds.values, ", ")));
  }
  if (!thresholds.doubt.empty()) {
    log.warn(thresholds.doubt);
  }
}

void append_metrics(Metrics& to, const Metrics& more) {
  std::erase_if(to, [](const Metric& metric) { return metric.name != "train_loss"; });
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

FitResult combine(const Plan& plan, const NetworkResults& trained, ThreadPool& pool, Log& log) {
  std::vector<FitResult> members;
  std::vector<Model> models;
  for (std::size_t member = 0; member < plan.members.size(); ++member) {
    if (std::optional<FitResult> own = result_of_member(plan, member, trained)) {
      if (members.emplace_back(std::move(*own)).model) {
        models.push_back(*members.back().model);
      }
    }
  }
  const bool is_listed = plan.config.ensemble.has_value();
  FitResult result{is_listed ? summary_of_members(members, log) : members.front().summary,
                   trained.history};
  Summary& summary = result.summary;
  summary.was_cut_short = summary.was_cut_short || members.size() < plan.members.size();
  summary.folds = !plan.config.train.is_cross_validation() ? std::vector<Summary>()
                  : is_listed                              ? summary.folds
                                                           : summary.members;
  if (models.empty()) {
    return result;
  }
  Assembly assembly = assemble(plan, std::move(models), pool);
  announce(assembly.thresholds, log);
  append_metrics(summary.metrics, assembly.metrics);
  summary.message =
      summary.status == Status::completed ? assembly.thresholds.fault : summary.message;
  for (std::size_t member = 0, used = 0; is_listed && member < members.size(); ++member) {
    if (members[member].model) {
      summary.members[member].weight = assembly.weights[used];
      append_metrics(summary.members[member].metrics, assembly.member_metrics[used++]);
    }
  }
  for (std::size_t fold = 0; fold < assembly.fold_metrics.size(); ++fold) {
    append_metrics(summary.folds[fold].metrics, assembly.fold_metrics[fold]);
  }
  if (!plan.has_parts()) {
    summary.members.clear();
  }
  result.model = std::move(assembly.model);
  result.held_out = std::move(assembly.held_out);
  return result;
}

}  // namespace descent
