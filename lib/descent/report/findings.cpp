#include "descent/report/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "descent/core/codec.hpp"
#include "descent/core/text.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/run/summary_file.hpp"
#include "descent/settings/config.hpp"

namespace descent {
namespace {

/// Fewer epochs show no trend.
constexpr std::size_t min_epochs_for_trend = 4;

/// The first place of the lowest finite loss.
std::size_t place_of_lowest(std::span<const double> losses) {
  const auto finite = [](double loss) { return std::isfinite(loss) ? loss : HUGE_VAL; };
  return std::ranges::min_element(losses, {}, finite) - losses.begin();
}

double lowest_loss(std::span<const double> losses) { return losses[place_of_lowest(losses)]; }

/// How many epochs count as the run's end: its last fifth.
std::size_t last_stretch(std::size_t epochs) { return std::max<std::size_t>(2, epochs / 5); }

/// Early stopping waits for just such a rise, and a small loss varies by much of itself.
std::string describe_overfitting(const RunRecord& run) {
  constexpr double notable_factor = 1.1;
  constexpr double notable_rise = 0.05;
  const std::vector<double> validation = run.curves["validation_loss"];
  const std::vector<double> train = run.curves["train_loss"];
  if (validation.size() < min_epochs_for_trend || train.empty() ||
      setting_in(run.config, "train", "early_stopping") != nullptr) {
    return {};
  }
  const std::size_t best = place_of_lowest(validation);
  const double lately = lowest_loss(std::span(validation).last(last_stretch(validation.size())));
  if (lately > std::max(validation[best] * notable_factor, validation[best] + notable_rise) &&
      train.back() < train[best]) {
    return fmt::format(
        "This run overfits after epoch {}: the validation loss rose from {} to {} while the "
        "training loss kept falling. "
        "The saved model is from before that. Early stopping saves the time, and dropout or weight "
        "decay may give a better one.",
        best + 1, format_metric(validation[best]), format_metric(validation.back()));
  }
  return {};
}

std::string describe_improvement(const Curves& curves) {
  constexpr double notable_fall = 0.02;
  const bool validated = !curves["validation_loss"].empty();
  const std::vector<double> losses = curves[validated ? "validation_loss" : "train_loss"];
  if (losses.size() < min_epochs_for_trend) {
    return {};
  }
  const std::size_t stretch = last_stretch(losses.size());
  const double earlier = lowest_loss(std::span(losses).first(losses.size() - stretch));
  const double fall = 1 - losses.back() / earlier;
  if (fall > notable_fall && place_of_lowest(losses) + stretch / 2 >= losses.size()) {
    return fmt::format(
        "This run is still improving: the {} loss fell by {:.0f}% over the last {} epochs. Try "
        "more epochs.",
        validated ? "validation" : "training", 100 * fall, stretch);
  }
  return {};
}

/// Class weights raise the log loss of a sound model.
std::string describe_baseline(const Value& summary) {
  constexpr double telling_auc = 0.55;
  const Metrics metrics = metrics_from_value(summary.at("metrics"));
  if (value_of(metrics, "validation_roc_auc") > telling_auc) {
    return {};
  }
  const std::string name =
      "validation_" + (summary.at("task") == "regression" ? headline_of(summary) : "log_loss");
  const double own = value_of(metrics, name);
  const double trivial = value_of(baseline_of(summary), name);
  return own >= trivial
             ? fmt::format(
                   "This model does no better than a constant prediction: its {} is {} against {}.",
                   name, format_metric(own), format_metric(trivial))
             : "";
}

std::string describe_dead_units(const Value& layer) {
  constexpr double notable_share = 0.2;
  if (layer.at("dead").number() < notable_share * layer.at("units").number()) {
    return {};
  }
  return fmt::format(
      "{} has dead units: {} of its {} get no gradient from any sampled training row. Try a lower "
      "learning rate, or another activation.",
      layer.at("layer").text(), layer.at("dead").integer(), layer.at("units").integer());
}

}  // namespace

std::vector<std::string> findings_about(const RunRecord& run) {
  std::vector<std::string> sentences;
  if (run.status() == "diverged") {
    sentences.push_back(fmt::format("This run failed: {}.", run.summary.at("message").text()));
  } else if (run.status() == "completed") {
    sentences = {describe_baseline(run.summary), describe_overfitting(run),
                 describe_improvement(run.curves)};
    if (const Value* cut = run.summary.find("cut_short"); cut != nullptr && cut->boolean()) {
      sentences.emplace_back(
          "This run was cut short by its limit on time or steps. Members that it did not begin are "
          "not listed.");
    }
    if (const Value& message = run.summary.at("message"); !message.is_null()) {
      sentences.push_back(message.text() + '.');
    }
  } else {
    sentences = {"This run has not reached its end. If it is not running, --resume continues it.",
                 describe_overfitting(run)};
  }
  if (const Value* leaking = run.summary.find("leaking_inputs");
      leaking != nullptr && !leaking->items().empty()) {
    sentences.insert(
        sentences.begin(),
        fmt::format("Each of these columns alone gives the target away: {}. If one is only known "
                    "once the target is, these scores flatter the model; list it in data.ignore.",
                    join(from_value<std::vector<std::string>>(*leaking))));
  }
  if (const Value* layers = run.diagnostics.find("layers")) {
    std::ranges::transform(layers->items(), std::back_inserter(sentences), describe_dead_units);
  }
  std::erase(sentences, "");
  return sentences;
}

}  // namespace descent
