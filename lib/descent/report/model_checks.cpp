#include "descent/report/model_checks.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "descent/model/decode.hpp"
#include "descent/model/scorer.hpp"
#include "descent/table/row_sample.hpp"
#include "descent/train/replica.hpp"

namespace descent {
namespace {

/// Rows, and the network that is to predict them.
struct Showing {
  Inference* inference;
  Rows rows;
};

Value predicted_and_actual(const Model& model, const std::vector<Showing>& showings) {
  constexpr std::size_t max_targets = 4;
  const std::vector<std::string> names = model.encoder().target_names();
  std::vector<double> decoded(names.size());
  std::vector<Value> actual(std::min(names.size(), max_targets), Value::list());
  std::vector<Value> predicted = actual;
  for (const auto& [inference, rows] : showings) {
    const Encoder& encoder = inference->model().encoder();
    inference->for_batches(rows, [&](ConstMatrix outputs, const Batch& batch) {
      for (std::size_t row = 0; row < outputs.rows; ++row) {
        decode_outputs(encoder, outputs.row(row), decoded);
        for (std::size_t target = 0; target < actual.size(); ++target) {
          actual[target].push_back(encoder.decode_target(target, batch.targets(row, target)));
          predicted[target].push_back(decoded[target]);
        }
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

Value fit_on(const Model& model, const std::string& part, const std::vector<Showing>& showings) {
  std::size_t rows = 0;
  for (const Showing& showing : showings) {
    rows += showing.rows.size();
  }
  Value fit = Value::map({{"part", part}, {"rows", rows}});
  const Task task = model.encoder().task();
  if (task == Task::regression) {
    fit.set("targets", predicted_and_actual(model, showings));
  } else if (task == Task::classification && model.outputs() <= ClassTally::max_confused_classes) {
    Scorer scorer(model);
    for (const Showing& showing : showings) {
      scorer.add(*showing.inference, showing.rows);
    }
    fit.set("classes", Value::list_of(model.encoder().classes()));
    Value& confusion = fit.set("confusion", Value::list());
    for (const std::vector<std::int64_t>& counts : scorer.confusion()) {
      confusion.push_back(Value::list_of(counts));
    }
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
  std::deque<Inference> inferences;
  std::vector<Showing> showings;
  std::string name;
  for (const HeldOut& part : parts) {
    ShownRows shown = ShownRows::of(part.split, most / parts.size());
    name = plan.config.train.is_cross_validation() ? "out-of-fold" : shown.part;
    showings.push_back({&inferences.emplace_back(part.model, plan.table()), std::move(shown.rows)});
  }
  return fit_on(model, name, showings);
}

Value count_dead_units(const Model& model, NetworkPlan plan) {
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
  Replica replica(plan, model.members.front().variables, rows_at_once, 1);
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
