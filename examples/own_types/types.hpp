#pragma once

#include <cmath>

#include "descent/descent.hpp"
#include "descent/model/metrics/metrics.hpp"
#include "descent/nn/layer.hpp"
#include "descent/nn/layer_type.hpp"
#include "descent/nn/loss.hpp"

/// log(cosh(error)): squared for small errors, and absolute for large ones.
struct LogCosh {
  static constexpr std::string_view type = "log_cosh";
  double sharpness = 1;

  void declare(descent::Options& options) {
    options.add("sharpness", sharpness, "Multiplies the error.").above(0);
  }
  static descent::LossForm form() { return {descent::Task::regression, descent::Link::identity}; }
  void evaluate(const descent::LossRows& rows) const {
    descent::loss::mean_over_outputs(rows, [this](double output, double target) {
      const double error = sharpness * (output - target);
      const double loss =
          std::abs(error) + std::log1p(std::exp(-2 * std::abs(error))) - std::log(2);
      return descent::loss::LossAndGradient{loss, sharpness * std::tanh(error)};
    });
  }
};

/// The share of the rows whose prediction is within 20% of the truth.
struct WithinTwenty {
  static constexpr std::string_view type = "within_20";
  static constexpr descent::Task task = descent::Task::regression;
  static constexpr bool higher_is_better = true;
  double near = 0;
  double all = 0;

  void add(const descent::ScoredRow& row) {
    near += std::abs(row.predicted[0] - row.actual[0]) <= 0.2 * std::abs(row.actual[0]) ? row.weight
                                                                                        : 0;
    all += row.weight;
  }
  double result() const { return near / all; }
};

/// Each step has the size of the learning rate, and the direction of a velocity.
struct SignDescent {
  static constexpr std::string_view type = "sign_descent";
  double learning_rate = 0.001;
  double weight_decay = 0;

  void declare(descent::Options& options) {
    declare_rate_and_decay(options, learning_rate, weight_decay);
  }
  static std::vector<descent::SlotSpec> slots() { return {{"velocity"}}; }
  static void update(const descent::Update& update) {
    const auto step = [rate = static_cast<float>(update.rate)](float& w, float g, float& v) {
      v = 0.9F * v + g;
      w -= v == 0 ? 0 : std::copysign(rate, v);
    };
    update.each(step, update.slot("velocity"));
  }
};

/// y = x + gain * sin(frequency * x), with a learned gain for each unit.
class SnakeLayer final : public descent::nn::Layer {
 public:
  SnakeLayer(const descent::LayerSite& site, float frequency)
      : frequency_(frequency),
        gain_(site.storage.add_weight(site.name + ".gain", {site.width},
                                      descent::init::Constant{0.5})),
        output_(site.storage.add_buffer(site.width)) {}

  descent::Matrix forward(descent::Matrix input, const descent::nn::Pass& pass) override {
    input_ = input;
    const descent::Matrix output = output_.rows(input.rows);
    pass.for_elements(
        [f = frequency_](float& y, float x, float gain) { y = x + gain * std::sin(f * x); }, output,
        input, gain_.in_every_row());
    return output;
  }

  descent::Matrix backward(descent::Matrix gradient, const descent::nn::Pass& pass, bool) override {
    pass.sum_over_rows(
        gain_, [f = frequency_](float dy, float x) { return dy * std::sin(f * x); }, gradient,
        input_);
    pass.for_elements(
        [f = frequency_](float& dy, float x, float gain) { dy *= 1 + gain * f * std::cos(f * x); },
        gradient, input_, gain_.in_every_row());
    return gradient;
  }

 private:
  float frequency_;
  const descent::nn::Weight& gain_;
  const descent::nn::Buffer& output_;
  descent::ConstMatrix input_;
};

struct Snake {
  static constexpr std::string_view type = "snake";
  double frequency = 1;

  void declare(descent::Options& options) {
    options.add("frequency", frequency, "Of the sine.").above(0);
  }
  std::unique_ptr<descent::nn::Layer> make(const descent::LayerSite& site) const {
    if (site.inputs != site.width) {
      throw descent::InputError("a snake layer must be as wide as the layer before it");
    }
    return std::make_unique<SnakeLayer>(site, static_cast<float>(frequency));
  }
};
