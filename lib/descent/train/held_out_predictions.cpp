#include "descent/train/held_out_predictions.hpp"

#include "descent/model/decode.hpp"

namespace descent {

void HeldOutPredictions::add(const Inference& inference, std::span<const float> raw,
                             const Batch& batch, std::size_t row, std::size_t part) {
  const Encoder& encoder = inference.model().encoder();
  const std::span<const float> targets = batch.targets.row(row);
  const bool is_class = encoder.task() == Task::classification;
  if (is_class && targets.front() == unseen_category) {
    return;
  }
  std::vector<double>& own = members.back();
  own.resize(own.size() + outputs);
  decode_outputs(encoder, raw, std::span(own).last(outputs));
  if (members.size() > 1) {
    return;
  }
  for (std::size_t output = 0; output < outputs; ++output) {
    truths.push_back(is_class ? (static_cast<std::size_t>(targets.front()) == output ? 1 : 0)
                              : encoder.decode_target(output, targets[output]));
  }
  weights.push_back(batch.weights[row]);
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
      outputs, {}, others(truths, outputs), others(weights, 1), others(parts, 1)};
  for (const std::vector<double>& member : members) {
    rest.members.push_back(others(member, outputs));
  }
  return rest;
}

HeldOutPredictions HeldOutPredictions::mean_with(std::span<const double> shares) const {
  std::vector<double> mean(truths.size());
  for (std::size_t member = 0; member < members.size(); ++member) {
    for (std::size_t i = 0; shares[member] > 0 && i < mean.size(); ++i) {
      mean[i] += shares[member] * members[member][i];
    }
  }
  return {outputs, {std::move(mean)}, truths, weights, parts};
}

}  // namespace descent
