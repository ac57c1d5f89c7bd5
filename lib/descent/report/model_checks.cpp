#include "descent/report/model_checks.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "descent/model/metrics/scorer.hpp"
#include "descent/table/split/row_sample.hpp"
#include "descent/train/replica.hpp"

namespace descent {
namespace {

/// Rows, and the network that is to predict them.
struct Showing {
  BatchPredictor* predictor;
  Rows rows;
};

Value predicted_and_actual(const Model& model, const std::vector<Showing>& showings) {
  constexpr std::size_t max_targets = 4;
  const std::vector<std::string> names = model.encoder().target_names();
  std::vector<Value> actual(std::min(names.size(), max_targets), Value::list());
  std::vector<Value> predicted = actual;
  for (const Showing& showing : showings) {
    BatchPredictor& predictor = *showing.predictor;
    predictor.for_rows(showing.rows, [&](std::size_t row, std::span<const double> values) {
      for (std::size_t target = 0; target < actual.size(); ++target) {
        if (std::isnan(predictor.labels().value(row, target))) {
          continue;
        }
        actual[target].push_back(predictor.labels().value(row, target));
        predicted[target].push_back(values[predictor.head().output_of(target)]);
      }
    });
  }
  Value targets = Value::map();
  for (std::size_t target = 0; target < actual.size(); ++target) {
    targets.set(names[target],
                Value::map({{"actual", actual[target]}, {"predicted", predicted[target]}}));
  }
  return targets;
}

/// Of the rarest classes or labels.
Value precision_recall_curves(ClassAccumulator& accumulator, const OutputHead& head) {
  constexpr std::size_t max_curves = 6;
  constexpr std::size_t max_points = 100;
  std::multimap<double, Value::Entry> by_rows;
  for (std::size_t label = 0; label < head.names().size(); ++label) {
    const Ranking::Curve curve = accumulator.curve_of(label);
    const std::size_t count = std::min(curve.points.size(), max_points);
    Value recall = Value::list();
    Value precision = Value::list();
    for (std::size_t i = 1; i <= count; ++i) {
      const Ranking::Point& point = curve.points[i * curve.points.size() / count - 1];
      recall.push_back(point.true_positives / curve.trues);
      precision.push_back(point.precision());
    }
    if (count > 0) {
      by_rows.insert({curve.trues,
                      {head.names()[label],
                       Value::map({{"recall", recall},
                                   {"precision", precision},
                                   {"share", curve.trues / (curve.trues + curve.falses)}})}});
    }
  }
  Value curves = Value::map();
  std::ranges::copy(by_rows | std::views::values | std::views::take(max_curves),
                    std::back_inserter(curves.entries()));
  return curves;
}

Value reliability_curve(const Reliability& reliability) {
  // Fewer rows show only noise.
  constexpr std::int64_t min_rows = 5;
  Value bins = Value::list();
  for (const Reliability::Bin& bin : reliability.bins) {
    if (bin.rows >= min_rows && bin.weight > 0) {
      bins.push_back(Value::map({{"rows", bin.rows},
                                 {"predicted", bin.predicted / bin.weight},
                                 {"observed", bin.observed / bin.weight}}));
    }
  }
  return bins;
}

Value fit_on(const Model& model, const std::string& part, const std::vector<Showing>& showings) {
  std::size_t rows = 0;
  for (const Showing& showing : showings) {
    rows += showing.rows.size();
  }
  Value fit = Value::map({{"part", part}, {"rows", rows}});
  if (model.encoder().task() == Task::regression) {
    fit.set("targets", predicted_and_actual(model, showings));
    return fit;
  }
  Scorer scorer(model);
  for (const Showing& showing : showings) {
    scorer.add(*showing.predictor, showing.rows);
  }
  fit.set("precision_recall", precision_recall_curves(scorer.classes(), model.output_head()));
  fit.set("reliability", reliability_curve(scorer.classes().reliability()));
  if (!scorer.classes().confusion().empty()) {
    fit.set("classes", Value::list_of(model.encoder().classes()));
    fit.set("confusion", to_value(scorer.classes().confusion()));
  }
  return fit;
}

}  // namespace

ShownRows ShownRows::of(const Split& split, std::size_t most) {
  if (!split.validation.empty()) {
    return {"validation", sample_of_rows(split.validation, most)};
  }
  if (!split.test.empty()) {
    return {"test", sample_of_rows(split.test, most)};
  }
  return {"training", sample_of_rows(split.train, most)};
}

Value measure_fit(std::span<const HeldOut> parts, const Plan& plan) {
  const Model& model = parts.front().model;
  constexpr std::size_t max_points = 1000;
  constexpr std::size_t max_counted = 100'000;
  const std::size_t most = model.encoder().task() == Task::regression ? max_points : max_counted;
  std::deque<BatchPredictor> predictors;
  std::vector<Showing> showings;
  std::string name;
  for (const HeldOut& part : parts) {
    ShownRows shown = ShownRows::of(part.split, most / parts.size());
    name = plan.has_folds() ? "out-of-fold" : shown.part;
    showings.push_back({&predictors.emplace_back(part.model, plan.table()), std::move(shown.rows)});
  }
  return fit_on(model, name, showings);
}

Value rank_generated_features(const Model& model) {
  struct Totals {
    double share = 0;
    double gain = 0;
  };
  std::map<std::string, Totals> by_name;
  for (const Model::Network& network : model.networks) {
    for (const auto& [name, gain] : network.encoder.generated().gains()) {
      by_name[name].share += network.weight;
      by_name[name].gain += network.weight * gain;
    }
  }
  std::vector<std::pair<std::string, Totals>> ranked(by_name.begin(), by_name.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& one) { return one.second.gain; });
  constexpr std::size_t max_named = 20;
  Value features = Value::list();
  for (const auto& [name, totals] : ranked | std::views::take(max_named)) {
    features.push_back(Value::map(
        {{"name", name}, {"share", totals.share}, {"gain", totals.gain / totals.share}}));
  }
  return features;
}

Value count_dead_units(const Model& model, NetworkJob plan) {
  constexpr std::size_t max_rows = 1024;
  constexpr std::size_t rows_at_once = 64;
  Architecture& architecture = plan.config.model.architecture;
  // A unit's last bias tells: through a norm, other units or rows reach a dead unit's dense one.
  std::set<std::string> last_biases;
  for (std::size_t layer = 0; layer < architecture.hidden.size(); ++layer) {
    // Dropout can hide a live unit from each of a few rows.
    architecture.hidden[layer].dropout = 0;
    const LayerOptions options = architecture.options_of(layer);
    const char* unnormed = options.batch_norm ? "batch_norm" : "dense";
    last_biases.insert((options.layer_norm ? "norm" : unnormed) + std::to_string(layer + 1) +
                       ".bias");
  }
  Replica replica(plan, model.networks.front().variables, rows_at_once, 1);
  replica.compute(sample_of_rows(plan.data->split.train, max_rows), 0);
  Value layers = Value::list();
  for (const Gradient& gradient : replica.gradients()) {
    const std::int64_t zeros = std::ranges::count(gradient.value.values(), 0.0F);
    if (gradient.name == "output.bias" && std::cmp_equal(zeros, gradient.value.size())) {
      // A perfect fit has no gradient anywhere, which says nothing about its units.
      return Value::list();
    }
    if (last_biases.contains(gradient.name)) {
      layers.push_back(Value::map({{"layer", gradient.name.substr(0, gradient.name.find('.'))},
                                   {"units", gradient.value.size()},
                                   {"dead", zeros}}));
    }
  }
  return layers;
}

}  // namespace descent
