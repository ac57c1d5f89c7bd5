#include "descent/core/initializer.hpp"

#include <cmath>
#include <numbers>

namespace descent {

Initializer::Initializer() : Initializer(init::Xavier{}) {}

void Initializer::fill(const Tensor& tensor, Random random) const {
  const Tensor drawn =
      tensor.device().is_cpu() ? tensor : Tensor::zeros(tensor.shape(), tensor.layout());
  fill_(*this, drawn, random);
  tensor.assign(drawn);
}

Registry<Initializer>& Initializer::registry() {
  static auto types = Registry<Initializer>()
                          .add<init::Constant>()
                          .add<init::Uniform>()
                          .add<init::Normal>()
                          .add<init::Xavier>()
                          .add<init::He>();
  return types;
}

namespace init {
namespace {

void declare_spread(Options& options, Distribution& distribution, double& gain) {
  options.add("distribution", distribution, "What the values are drawn from.");
  options.add("gain", gain, "Multiplies the standard deviation.").at_least(0);
}

void fill_centered(const Tensor& tensor, Random& random, Distribution distribution, double stddev) {
  if (distribution == Distribution::normal) {
    Normal{.stddev = stddev}.fill(tensor, random);
  } else {
    const double bound = std::numbers::sqrt3 * stddev;
    Uniform{.low = -bound, .high = bound}.fill(tensor, random);
  }
}

}  // namespace

std::vector<std::string> choice_names(Distribution) { return {"uniform", "normal"}; }

void Constant::declare(Options& options) { options.add("value", value, "Every element's value."); }

void Constant::fill(const Tensor& tensor, Random&) const { tensor.fill(static_cast<float>(value)); }

void Uniform::declare(Options& options) {
  options.add("low", low, "The lowest value.");
  options.add("high", high, "The highest value.");
  options.check("high", [this] { return low <= high; }, "must not be below `low`");
}

void Uniform::fill(const Tensor& tensor, Random& random) const {
  for (float& element : tensor.values()) {
    element = static_cast<float>(low + (high - low) * random.uniform());
  }
}

void Normal::declare(Options& options) {
  options.add("mean", mean, "The mean.");
  options.add("stddev", stddev, "The standard deviation.").at_least(0);
}

void Normal::fill(const Tensor& tensor, Random& random) const {
  for (float& element : tensor.values()) {
    element = static_cast<float>(mean + stddev * random.normal());
  }
}

void Xavier::declare(Options& options) { declare_spread(options, distribution, gain); }

void Xavier::fill(const Tensor& tensor, Random& random) const {
  const auto fans = static_cast<double>(tensor.rows() + tensor.cols());
  fill_centered(tensor, random, distribution, gain * std::sqrt(2 / fans));
}

void He::declare(Options& options) { declare_spread(options, distribution, gain); }

void He::fill(const Tensor& tensor, Random& random) const {
  const auto inputs = static_cast<double>(tensor.cols());
  fill_centered(tensor, random, distribution, gain * std::sqrt(2 / inputs));
}

}  // namespace init
}  // namespace descent
