#include "descent/fit/assembly.hpp"

#include <algorithm>

#include "descent/calibrate/calibration.hpp"
#include "descent/calibrate/selection.hpp"
#include "descent/model/metrics/scorer.hpp"

namespace descent {
namespace {

class Assembler {
 public:
  Assembler(const Plan& plan, std::vector<Model> members, ThreadPool& pool)
      : plan_(plan),
        members_(std::move(members)),
        device_(plan.first().device.fork()),
        executor_(device_, pool),
        parts_(splits_of_parts()) {}

  Assembly assemble() {
    Assembly result;
    HeldOutPredictions predictions{.outputs = members_.front().outputs()};
    for (std::size_t member = 0; member < members_.size() && predicts_members(); ++member) {
      result.member_metrics.push_back(predict(members_[member], predictions));
    }
    result.weights = weights_for(predictions);
    std::tie(result.model, result.thresholds) = model_for(predictions, result.weights);
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      const HeldOutPredictions others = predictions.without_part(part);
      result.held_out.push_back(
          {for_part(model_for(others, weights_for(others)).first, part), parts_[part]});
    }
    result.member_metrics.resize(members_.size());
    result.model = make_model(result.model.loss, result.model.networks, plan_.table().schema(),
                              result.model.head);
    score(result);
    return result;
  }

 private:
  bool has_folds() const { return plan_.config.train.is_cross_validation(); }
  bool selects() const {
    return members_.size() > 1 && plan_.config.ensemble->selection == Selection::greedy;
  }
  bool calibrates() const { return plan_.config.calibration != Calibration::none; }
  bool fits_head() const { return calibrates() || plan_.config.chooses_threshold(); }
  bool shifts_logits() const {
    const auto smooths = [](const RunConfig& member) {
      const Value loss = to_value(member.loss);
      return loss.find("label_smoothing") != nullptr && loss.at("label_smoothing").number() > 0;
    };
    return !plan_.config.data.class_weights.empty() || std::ranges::any_of(plan_.members, smooths);
  }
  bool predicts_members() const {
    return plan_.row_counts().validation > 0 && (plan_.config.ensemble || fits_head());
  }

  Model for_part(const Model& model, std::size_t part) const {
    return has_folds() ? networks_of_fold(model, part, parts_.size()) : model;
  }

  std::vector<Split> splits_of_parts() const {
    const Split& whole = plan_.first().data->split;
    if (!has_folds() && (whole.validation.empty() || !(selects() || fits_head()))) {
      return {whole};
    }
    constexpr std::size_t validation_parts = 4;
    std::vector<Split> parts(has_folds() ? plan_.networks_per_member()
                                         : std::min(validation_parts, whole.validation.size()));
    for (std::size_t fold = 0; has_folds() && fold < parts.size(); ++fold) {
      parts[fold].validation = plan_.networks[fold].data->split.validation;
    }
    for (std::size_t i = 0; !has_folds() && i < whole.validation.size(); ++i) {
      parts[i % parts.size()].validation.push_back(whole.validation[i]);
    }
    return parts;
  }

  /// Returns the member's validation metrics.
  Metrics predict(const Model& member, HeldOutPredictions& predictions) const {
    // Enough rows for a few weights and for a rare class, in bounded time and memory.
    const std::size_t max_rows =
        std::clamp<std::size_t>(1'000'000 / predictions.outputs, 1000, 250'000);
    const std::size_t stride = (plan_.row_counts().validation - 1) / max_rows + 1;
    predictions.members.emplace_back();
    Scorer scorer(member);
    for (std::size_t part = 0, seen = 0; part < parts_.size(); ++part) {
      const Model own = for_part(member, part);
      BatchPredictor predictor(own, plan_.table(), executor_);
      predictor.for_batches(parts_[part].validation, [&](const PredictedBatch& predicted) {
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
      return select_greedily(predictions, members_.front());
    }
    std::vector<double> equal(members_.size(), 1 / static_cast<double>(members_.size()));
    return equal;
  }

  std::pair<Model, Thresholds> model_for(const HeldOutPredictions& predictions,
                                         std::span<const double> weights) const {
    Model model = join_members(plan_, members_, weights);
    const HeldOutPredictions mean = predictions.mean_with(weights);
    if (calibrates()) {
      model.head = calibrate(mean, model.encoder(), shifts_logits());
    }
    Thresholds thresholds;
    if (plan_.config.decision) {
      thresholds = choose_thresholds(*plan_.config.decision, model.output_head(), mean);
      model.head.thresholds = thresholds.values;
    }
    return {std::move(model), thresholds};
  }

  void score(Assembly& result) const {
    if (plan_.row_counts().validation > 0) {
      Scorer all(result.model);
      for (const HeldOut& part : result.held_out) {
        Scorer own(result.model);
        BatchPredictor predictor(part.model, plan_.table(), executor_);
        predictor.for_batches(part.split.validation, [&](const PredictedBatch& predicted) {
          all.add_batch(predictor, predicted);
          own.add_batch(predictor, predicted);
        });
        if (has_folds() && (predicts_members() || plan_.config.decision)) {
          add_test_metrics(part.model, result.fold_metrics.emplace_back(own.result("validation_")));
        }
      }
      result.metrics = all.result("validation_");
    }
    add_test_metrics(result.model, result.metrics);
  }

  void add_test_metrics(const Model& model, Metrics& metrics) const {
    if (const Rows& test = plan_.first().data->split.test; !test.empty()) {
      BatchPredictor predictor(model, plan_.table(), executor_);
      std::ranges::copy(descent::score(predictor, test, "test_"), std::back_inserter(metrics));
    }
  }

  const Plan& plan_;
  std::vector<Model> members_;
  Device device_;
  kernels::Executor executor_;
  std::vector<Split> parts_;
};

}  // namespace

Assembly assemble(const Plan& plan, std::vector<Model> members, ThreadPool& pool) {
  return Assembler(plan, std::move(members), pool).assemble();
}

Model join_members(const Plan& plan, const std::vector<Model>& members,
                   std::span<const double> weights) {
  std::vector<Model::Network> networks;
  for (std::size_t member = 0; member < members.size(); ++member) {
    for (std::size_t i = 0; weights[member] > 0 && i < members[member].networks.size(); ++i) {
      networks.emplace_back(members[member].networks[i]).weight *= weights[member];
    }
  }
  return {plan.config.loss, std::move(networks), nullptr};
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
