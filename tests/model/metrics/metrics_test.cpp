#include <array>
#include <cmath>
#include <numeric>

#include "descent/core/random.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/metrics/accumulators.hpp"
#include "descent/nn/loss.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {
namespace {

std::vector<Value> peer_scores() {
  return parse_json(read_file(source_file("tests/reference/scores.json"))).items();
}

template <class Number>
std::vector<Number> all_numbers(const Value& rows) {
  std::vector<Number> numbers;
  for (const Value& row : rows.items()) {
    for (const Value& number : row.items()) {
      numbers.push_back(static_cast<Number>(number.number()));
    }
  }
  return numbers;
}

template <class Number>
MatrixView<Number> rows_of(std::vector<Number>& numbers, std::size_t rows) {
  return {numbers.data(), rows, numbers.size() / rows, numbers.size() / rows};
}

struct Tally {
  Tally(Task task, std::size_t outputs) : encoding(encoding_of(task, outputs)) {}

  static OutputEncoding encoding_of(Task task, std::size_t outputs) {
    OutputEncoding made;
    made.task = task;
    made.classes.resize(task == Task::classification ? outputs : 0);
    made.targets.resize(task == Task::classification ? 1 : outputs);
    return made;
  }

  void add(std::span<const double> probabilities, std::size_t truth, double weight) {
    classes.add_class(head, probabilities, truth, weight);
  }

  OutputEncoding encoding;
  HeadParameters parameters;
  OutputHead head{encoding, parameters};
  ClassAccumulator classes{encoding};
};

}  // namespace

TEST_CASE("metrics agree with scikit-learn") {
  for (const Value& peer : peer_scores()) {
    const Task task = from_value<Task>(peer.at("task"));
    auto predicted = all_numbers<double>(peer.at("predictions"));
    auto known = all_numbers<float>(peer.at("truth"));
    const auto predictions = rows_of(predicted, peer.at("truth").items().size());
    const auto truths = rows_of(known, predictions.rows);

    Tally accumulator(task, predictions.cols);
    std::vector<ErrorAccumulator> errors(task == Task::regression ? predictions.cols : 0);
    for (std::size_t row = 0; row < predictions.rows; ++row) {
      if (task == Task::classification) {
        accumulator.add(predictions.row(row), static_cast<std::size_t>(truths(row, 0)), 1);
      } else if (task == Task::multilabel) {
        accumulator.classes.add_labels(accumulator.head, predictions.row(row), truths.row(row), 1);
      }
      for (std::size_t col = 0; col < errors.size(); ++col) {
        errors[col].add(predictions(row, col), truths(row, col), 1);
      }
    }
    const Metrics ours =
        task == Task::regression ? regression_metrics(errors) : accumulator.classes.result();
    CHECK(peer.at("metrics").entries().size() + 1 == metric_names(task, LossForm()).size());
    for (const Metric& theirs : metrics_from_value(peer.at("metrics"))) {
      CAPTURE(theirs.name);
      CHECK(value_of(ours, theirs.name) == doctest::Approx(theirs.value).epsilon(1e-12));
    }
    for (std::size_t truth = 0; task == Task::classification && truth < predictions.cols; ++truth) {
      CHECK(Value::list_of(accumulator.classes.confusion()[truth]) ==
            peer.at("confusion").items()[truth]);
    }
  }
}

TEST_CASE("a row of weight k counts as k rows") {
  Random random(0, "weights");
  std::array accumulators{Tally(Task::classification, 3), Tally(Task::classification, 3)};
  std::array<ErrorAccumulator, 2> errors;
  for (int row = 0; row < 200; ++row) {
    // Coarse, so that scores tie.
    const double first = static_cast<double>(random.below(5) + 1) / 8;
    const std::vector probabilities{first, 0.25, 0.75 - first};
    const std::size_t truth = random.below(3);
    const std::size_t weight = random.below(4);
    accumulators[0].add(probabilities, truth, static_cast<double>(weight));
    errors[0].add(first, static_cast<double>(truth), static_cast<double>(weight));
    for (std::size_t copy = 0; copy < weight; ++copy) {
      accumulators[1].add(probabilities, truth, 1);
      errors[1].add(first, static_cast<double>(truth), 1);
    }
  }
  const auto metrics_of = [&](std::size_t which) {
    Metrics metrics = accumulators.at(which).classes.result();
    std::ranges::copy(regression_metrics({&errors.at(which), 1}), std::back_inserter(metrics));
    return metrics;
  };
  for (const Metric& repeated : metrics_of(1)) {
    CAPTURE(repeated.name);
    CHECK(value_of(metrics_of(0), repeated.name) == doctest::Approx(repeated.value).epsilon(1e-12));
  }
}

TEST_CASE("losses agree with PyTorch and scikit-learn") {
  for (const Value& peer : peer_scores()) {
    auto outputs = all_numbers<float>(peer.at("outputs"));
    auto truths = all_numbers<float>(peer.at("truth"));
    std::vector<double> losses(peer.at("truth").items().size());
    std::vector<float> gradients(outputs.size());
    for (const Value& expected : peer.at("losses").items()) {
      const std::size_t rows = losses.size();
      const std::vector<float> weights(rows, 1);
      from_value<Loss>(expected.items()[0])
          .evaluate({rows_of(outputs, rows), rows_of(truths, rows), weights, 1, losses,
                     rows_of(gradients, rows)});
      const double mean =
          std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(rows);
      CHECK(mean == doctest::Approx(expected.items()[1].number()).epsilon(1e-6));
    }
  }
}

TEST_CASE("a class that never occurs does not count, and one class alone has no curve") {
  Tally accumulator(Task::classification, 3);
  accumulator.add(std::vector{0.6, 0.3, 0.1}, 0, 1);
  accumulator.add(std::vector{0.3, 0.6, 0.1}, 0, 1);
  const Metrics metrics = accumulator.classes.result();
  CHECK(value_of(metrics, "balanced_accuracy") == 0.5);
  CHECK(value_of(metrics, "macro_f1") == doctest::Approx(1.0 / 3));
  CHECK(std::isnan(value_of(metrics, "roc_auc")));
}

}  // namespace descent::test
