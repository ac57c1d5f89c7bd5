#include "descent/model/decode.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace descent {
namespace {

void softmax(std::span<const float> logits, std::span<double> probabilities) {
  const double largest = std::ranges::max(logits);
  double sum = 0;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    probabilities[i] = std::exp(logits[i] - largest);
    sum += probabilities[i];
  }
  for (double& probability : probabilities) {
    probability /= sum;
  }
}

double finite_log(double probability) {
  return std::log(std::max(probability, std::numeric_limits<double>::min()));
}

}  // namespace

void decode_outputs(const Encoder& encoder, std::span<const float> outputs,
                    std::span<double> decoded) {
  const Task task = encoder.task();
  if (task == Task::classification) {
    softmax(outputs, decoded);
    return;
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    decoded[i] = task == Task::regression ? encoder.decode_target(i, outputs[i])
                                          : 1 / (1 + std::exp(-double{outputs[i]}));
  }
}

void encode_outputs(const Encoder& encoder, std::span<const double> decoded,
                    std::span<float> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    double output = 0;
    if (encoder.task() == Task::regression) {
      output = (decoded[i] - encoder.decode_target(i, 0)) / encoder.target_scale(i);
    } else if (encoder.task() == Task::classification) {
      output = finite_log(decoded[i]);
    } else {
      output = finite_log(decoded[i]) - finite_log(1 - decoded[i]);
    }
    outputs[i] = static_cast<float>(output);
  }
}

std::size_t likeliest(std::span<const double> probabilities) {
  return std::ranges::max_element(probabilities) - probabilities.begin();
}

}  // namespace descent
