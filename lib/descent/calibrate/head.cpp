#include "descent/calibrate/head.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "descent/calibrate/calibration.hpp"
#include "descent/calibrate/selection.hpp"
#include "descent/model/metrics/scorer.hpp"

namespace descent {
namespace {

/// So many parts of the validation rows each score what the others chose. A cluster stays whole.
std::vector<Split> cut_validation_rows(const Split& whole, const RowSet::Clusters& clusters) {
  constexpr std::size_t count = 4;
  std::vector<Split> parts;
  std::unordered_map<std::uint32_t, std::size_t> part_of_cluster;
  for (const std::uint32_t row : whole.validation) {
    const std::size_t part =
        part_of_cluster.emplace(cluster_of(clusters, row), part_of_cluster.size() % count)
            .first->second;
    parts.resize(std::max(parts.size(), part + 1));
    parts[part].validation.push_back(row);
  }
  return parts;
}

/// Unwinds the fit of a head.
struct Stopped : std::exception {};

class HeadFitter {
 public:
  HeadFitter(std::span<const MemberCandidate> candidates, const RowSet& rows,
             std::vector<Split> splits, const HeadOptions& options,
             const kernels::Executor& executor, const std::function<bool()>& should_stop)
      : candidates_(candidates),
        table_(rows.table()),
        options_(options),
        executor_(executor),
        should_stop_(should_stop),
        folds_(splits.size()),
        test_(splits.front().test),
        parts_(std::move(splits)) {
    for (const Split& part : parts_) {
      rows_ += part.validation.size();
    }
    if (folds_ == 1 && rows_ > 0 && chooses_anything()) {
      parts_ = cut_validation_rows(parts_.front(), rows.clusters());
    }
  }

  FittedHead fit() const {
    HeldOutPredictions predictions{.outputs = first().outputs()};
    std::vector<Metrics> member_metrics(candidates_.size());
    for (std::size_t member = 0; member < candidates_.size() && predicts_members(); ++member) {
      member_metrics[member] = predict(candidates_[member].model, predictions);
    }
    // The last is for the model, and each other one is without a part.
    std::vector<FittedHead> heads(parts_.size() + 1);
    executor_.pool().run(heads.size(), [&](std::size_t part) {
      heads[part] =
          part < parts_.size() ? head_for(predictions.without_part(part)) : head_for(predictions);
    });
    FittedHead head = std::move(heads.back());
    head.model = make_model(head.model.loss, head.model.networks, table_.schema(), head.model.head);
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      head.held_out.push_back({for_part(heads[part].model, part), parts_[part]});
    }
    score_validation(head);
    head.member_metrics =
        predicts_members() ? member_metrics : std::vector(candidates_.size(), head.metrics);
    add_test_metrics(head.model, head.metrics);
    return head;
  }

 private:
  const Model& first() const { return candidates_.front().model; }
  bool selects() const { return candidates_.size() > 1 && options_.selection == Selection::greedy; }
  bool chooses_anything() const {
    return selects() || options_.calibration != Calibration::none ||
           (options_.decision && !options_.decision->threshold);
  }
  bool predicts_members() const {
    return rows_ > 0 && (candidates_.size() > 1 || chooses_anything());
  }
  Model for_part(const Model& model, std::size_t part) const {
    return folds_ > 1 ? networks_of_fold(model, part, folds_) : model;
  }

  void for_batches(
      const Model& model, const Rows& rows,
      const std::function<void(const BatchPredictor&, const PredictedBatch&)>& use) const {
    BatchPredictor predictor(model, table_, executor_);
    predictor.for_batches(rows, [&](const PredictedBatch& predicted) {
      should_stop_() ? throw Stopped() : use(predictor, predicted);
    });
  }

  /// Returns the member's validation metrics.
  Metrics predict(const Model& member, HeldOutPredictions& predictions) const {
    // Enough rows for a few weights and for a rare class, in bounded time and memory.
    const std::size_t max_rows =
        std::clamp<std::size_t>(1'000'000 / predictions.outputs, 1000, 250'000);
    const std::size_t stride = (rows_ - 1) / max_rows + 1;
    predictions.members.emplace_back();
    Scorer scorer(member);
    for (std::size_t part = 0, seen = 0; part < parts_.size(); ++part) {
      const Model own = for_part(member, part);
      for_batches(own, parts_[part].validation,
                  [&](const BatchPredictor& predictor, const PredictedBatch& predicted) {
                    for (std::size_t row = 0; row < predicted.rows(); ++row) {
                      if (seen++ % stride == 0) {
                        predictions.add(predictor, predicted, row, part);
                      }
                    }
                    scorer.add_batch(predictor, predicted);
                  });
    }
    return scorer.result("validation_");
  }

  std::vector<double> weights_for(const HeldOutPredictions& predictions) const {
    if (selects() && predictions.rows() > 0) {
      return select_greedily(predictions, first());
    }
    std::vector<double> weights(candidates_.size());
    std::ranges::transform(candidates_, weights.begin(), &MemberCandidate::weight);
    return shares_of(std::move(weights));
  }

  /// Its model has no schema, and none of the networks of weight 0.
  FittedHead head_for(const HeldOutPredictions& predictions) const {
    FittedHead head{.model = {first().loss, {}, nullptr}, .weights = weights_for(predictions)};
    Model& model = head.model;
    for (std::size_t member = 0; member < candidates_.size(); ++member) {
      for (const Model::Network& network : candidates_[member].model.networks) {
        if (head.weights[member] > 0) {
          model.networks.emplace_back(network).weight *= head.weights[member];
        }
      }
    }
    const HeldOutPredictions mean = predictions.mean_with(head.weights);
    if (options_.calibration != Calibration::none) {
      model.head = calibrate(mean, model.encoder(), options_.fits_biases);
    }
    if (options_.decision) {
      head.thresholds = choose_thresholds(*options_.decision, model.output_head(), mean);
      model.head.thresholds = head.thresholds.values;
    }
    return head;
  }

  void score_validation(FittedHead& head) const {
    if (rows_ == 0) {
      return;
    }
    const bool scores_parts =
        folds_ > 1 && (predicts_members() || options_.decision || options_.scores_folds);
    Scorer all(head.model);
    for (const HeldOut& part : head.held_out) {
      Scorer own(head.model);
      for_batches(part.model, part.split.validation,
                  [&](const BatchPredictor& predictor, const PredictedBatch& predicted) {
                    all.add_batch(predictor, predicted);
                    if (scores_parts) {
                      own.add_batch(predictor, predicted);
                    }
                  });
      if (scores_parts) {
        add_test_metrics(part.model, head.part_metrics.emplace_back(own.result("validation_")));
      }
    }
    head.metrics = all.result("validation_");
  }

  void add_test_metrics(const Model& model, Metrics& metrics) const {
    if (!test_.empty()) {
      Scorer scorer(model);
      for_batches(model, test_,
                  [&](const BatchPredictor& predictor, const PredictedBatch& predicted) {
                    scorer.add_batch(predictor, predicted);
                  });
      std::ranges::copy(scorer.result("test_"), std::back_inserter(metrics));
    }
  }

  std::span<const MemberCandidate> candidates_;
  const Table& table_;
  const HeadOptions& options_;
  const kernels::Executor& executor_;
  const std::function<bool()>& should_stop_;
  std::size_t folds_;
  Rows test_;
  std::vector<Split> parts_;
  /// The validation rows of all parts.
  std::size_t rows_ = 0;
};

}  // namespace

std::optional<FittedHead> fit_head(std::span<const MemberCandidate> candidates, const RowSet& rows,
                                   std::vector<Split> splits, const HeadOptions& options,
                                   const kernels::Executor& executor,
                                   const std::function<bool()>& should_stop) {
  try {
    return HeadFitter(candidates, rows, std::move(splits), options, executor, should_stop).fit();
  } catch (const Stopped&) {
    return std::nullopt;
  }
}

Model networks_of_fold(const Model& model, std::size_t fold, std::size_t folds) {
  Model own{model.loss, {}, model.schema, model.head};
  double total = 0;
  for (std::size_t network = fold; network < model.networks.size(); network += folds) {
    total += own.networks.emplace_back(model.networks[network]).weight;
  }
  for (Model::Network& network : own.networks) {
    network.weight /= total;
  }
  return own;
}

}  // namespace descent
