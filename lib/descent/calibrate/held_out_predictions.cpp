#include "descent/calibrate/held_out_predictions.hpp"

namespace descent {

void HeldOutPredictions::add(const BatchPredictor& predictor, const PredictedBatch& predicted,
                             std::size_t i, std::size_t part) {
  const Encoder& encoder = predictor.model().encoder();
  const Labels& known = predictor.labels();
  const std::size_t row = predicted.batch.ids[i];
  const bool is_class = encoder.task() == Task::classification;
  if (is_class && !known.class_of(row)) {
    return;
  }
  std::ranges::copy(predicted.means.row(i), std::back_inserter(members.back()));
  if (members.size() > 1) {
    return;
  }
  for (std::size_t output = 0; output < outputs; ++output) {
    labels.push_back(is_class ? static_cast<double>(known.class_of(row) == output)
                              : known.value(row, encoder.output().target_of(output)));
  }
  weights.push_back(predicted.batch.weights[i]);
  row_weights.push_back(known.weight(row) / encoder.weights().fill);
  parts.push_back(part);
}

HeldOutPredictions HeldOutPredictions::without_part(std::size_t part) const {
  const auto others = [&]<class T>(const std::vector<T>& all, std::size_t width) {
    std::vector<T> kept;
    for (std::size_t row = 0; row < rows(); ++row) {
      if (parts[row] != part) {
        std::ranges::copy(std::span(all).subspan(row * width, width), std::back_inserter(kept));
      }
    }
    return kept;
  };
  HeldOutPredictions rest{
      outputs,         {}, others(labels, outputs), others(weights, 1), others(row_weights, 1),
      others(parts, 1)};
  for (const std::vector<double>& member : members) {
    rest.members.push_back(others(member, outputs));
  }
  return rest;
}

std::vector<double> weighted_mean(const std::vector<std::vector<double>>& members,
                                  std::span<const double> shares) {
  std::vector<double> mean(members.empty() ? 0 : members.front().size());
  for (std::size_t member = 0; member < members.size(); ++member) {
    for (std::size_t i = 0; shares[member] > 0 && i < mean.size(); ++i) {
      mean[i] += shares[member] * members[member][i];
    }
  }
  return mean;
}

HeldOutPredictions HeldOutPredictions::mean_with(std::span<const double> shares) const {
  return {outputs, {weighted_mean(members, shares)}, labels, weights, row_weights, parts};
}

}  // namespace descent
