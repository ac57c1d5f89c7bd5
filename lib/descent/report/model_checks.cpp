#include "descent/report/model_checks.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "descent/model/metrics/scorer.hpp"
#include "descent/report/binning.hpp"
#include "descent/table/split/row_sample.hpp"
#include "descent/train/replica.hpp"

namespace descent {
namespace {

/// So many of a regression's rows are kept.
constexpr std::size_t max_points = 1000;

/// Of the rarest classes or labels.
Value precision_recall_curves(ClassAccumulator& accumulator, const OutputHead& head) {
  constexpr std::size_t max_curves = 6;
  constexpr std::size_t max_steps = 100;
  std::multimap<double, Value::Entry> by_rows;
  for (std::size_t label = 0; label < head.names().size(); ++label) {
    const Ranking::Curve curve = accumulator.curve_of(label);
    const std::size_t count = std::min(curve.points.size(), max_steps);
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

/// How the decisions turn out at each of some thresholds, for two classes.
class ThresholdScorer {
 public:
  explicit ThresholdScorer(const std::vector<double>& chosen) {
    for (const double threshold : {0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5,
                                   0.6, 0.7, 0.8, 0.9, 0.95}) {
      at_[threshold];
    }
    std::ranges::for_each(chosen, [&](double threshold) { at_[threshold]; });
  }

  void add(bool is_true, double probability, double weight) {
    weight_ += weight;
    for (auto& [threshold, decisions] : at_) {
      decisions.add(is_true, probability > threshold, weight);
    }
  }

  /// Each number is a share of all rows' weight.
  Value result() const {
    Value rows = Value::list();
    for (const auto& [threshold, decisions] : at_) {
      rows.push_back(Value::map({{"threshold", threshold},
                                 {"flagged", decisions.predictions / weight_},
                                 {"hits", decisions.hits / weight_},
                                 {"positive", decisions.trues / weight_}}));
    }
    return weight_ > 0 ? rows : Value::list();
  }

 private:
  std::map<double, BinaryAccumulator> at_;
  double weight_ = 0;
};

/// Compares predictions with the truth, as they come.
class FitMeter {
 public:
  FitMeter(const Model& model, const Plan& plan)
      : model_(model),
        table_(plan.table()),
        time_(plan.config.data.time ? &table_.at(*plan.config.data.time) : nullptr),
        scorer_(model),
        thresholds_(model.head.thresholds),
        cases_(output().task == Task::regression ? std::min<std::size_t>(output().targets.size(), 4)
                                                 : (output().classes.size() == 2 ? 1 : 0)) {}

  void add(const BatchPredictor& predictor, const PredictedBatch& predicted) {
    scorer_.add_batch(predictor, predicted);
    const Labels& labels = predictor.labels();
    for (std::size_t i = 0; i < predicted.rows(); ++i) {
      const std::size_t row = predicted.batch.ids[i];
      const double time = time_ != nullptr ? time_->value_in(table_.row(row)) : 0;
      if (output().classes.size() == 2) {
        const bool is_true = labels.class_of(row) == output().positive;
        const double probability = predicted.values(i, output().positive);
        thresholds_.add(is_true, probability, labels.weight_in_metrics(row));
        cases_.front().push_back({time, probability, is_true ? 1.0 : 0.0});
        continue;
      }
      for (std::size_t target = 0; target < cases_.size(); ++target) {
        cases_[target].push_back({time, predicted.values(i, predictor.head().output_of(target)),
                                  labels.value(row, target)});
      }
    }
  }

  void write(Value& fit) {
    if (time_ != nullptr) {
      Value& timelines = fit.set("timelines", Value::list());
      for (std::size_t target = 0; target < cases_.size(); ++target) {
        timelines.push_back(timeline_of(target));
      }
    }
    if (output().task == Task::regression) {
      fit.set("targets", sampled_values());
      return;
    }
    fit.set("precision_recall", precision_recall_curves(scorer_.classes(), model_.output_head()));
    fit.set("reliability", reliability_curve(scorer_.classes().reliability()));
    fit.set("thresholds", thresholds_.result());
    if (!scorer_.classes().confusion().empty()) {
      fit.set("classes", Value::list_of(output().classes));
      fit.set("confusion", to_value(scorer_.classes().confusion()));
    }
  }

 private:
  const OutputEncoding& output() const { return model_.encoder().output(); }

  Value timeline_of(std::size_t target) const {
    const std::vector<CaseBin> bins = bin_cases(cases_[target], 150);
    const auto list_of = [&](double ScoredCase::* part) {
      return Value::list_of(bins | std::views::transform(part));
    };
    return Value::map(
        {{"name", output().classes.empty() ? output().targets[target].name
                                           : "Share of " + output().classes[output().positive]},
         {"column", time_->name},
         {"is_date", time_->kind == ColumnKind::date},
         {"times", list_of(&ScoredCase::key)},
         {"actual", list_of(&ScoredCase::actual)},
         {"predicted", list_of(&ScoredCase::predicted)}});
  }

  Value sampled_values() const {
    Value targets = Value::map();
    for (std::size_t target = 0; target < cases_.size(); ++target) {
      Value actual = Value::list();
      Value predicted = Value::list();
      const std::vector<ScoredCase>& own = cases_[target];
      for (const std::uint32_t row : sample_of_rows(consecutive_rows(0, own.size()), max_points)) {
        actual.push_back(own[row].actual);
        predicted.push_back(own[row].predicted);
      }
      targets.set(output().targets[target].name,
                  Value::map({{"actual", actual}, {"predicted", predicted}}));
    }
    return targets;
  }

  const Model& model_;
  const Table& table_;
  const Column* time_;
  Scorer scorer_;
  ThresholdScorer thresholds_;
  /// For each of the first targets, or for the positive class. Their key is the time.
  std::vector<std::vector<ScoredCase>> cases_;
};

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

Value measure_fit(const Model& model, std::span<const HeldOut> parts, const Plan& plan) {
  constexpr std::size_t max_counted = 30'000;
  const bool needs_few = model.encoder().task() == Task::regression && !plan.config.data.time;
  FitMeter meter(model, plan);
  ThreadPool pool(plan.networks.size() > 1 ? plan.table().threads() : 1);
  std::string name;
  std::size_t rows = 0;
  for (const HeldOut& part : parts) {
    const ShownRows shown =
        ShownRows::of(part.split, (needs_few ? max_points : max_counted) / parts.size());
    name = plan.has_folds() ? "out-of-fold" : shown.part;
    rows += shown.rows.size();
    BatchPredictor predictor(part.model, plan.table(), pool);
    predictor.for_batches(shown.rows,
                          [&](const PredictedBatch& batch) { meter.add(predictor, batch); });
  }
  Value fit = Value::map({{"part", name}, {"rows", rows}});
  meter.write(fit);
  return fit;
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
