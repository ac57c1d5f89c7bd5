// A rule, a regularizer, a constraint and a schedule from outside the library.

#include "descent/descent.hpp"
#include "expect.hpp"

using namespace descent;

namespace {

struct Signum {
  static constexpr std::string_view type = "signum";
  double learning_rate = 0.01;
  double weight_decay = 0;
  double momentum = 0.9;

  void declare(Options& options) {
    declare_rate_and_decay(options, learning_rate, weight_decay);
    options.add("momentum", momentum, "Share of the velocity that is kept.").at_least(0).below(1);
  }
  static Reach reach() { return Reach::row; }
  static std::vector<SlotSpec> slots() { return {{"velocity"}}; }
  void update(const Update& update) const {
    const auto rate = static_cast<float>(update.rate);
    const auto kept = static_cast<float>(momentum);
    const auto element = [=](float& w, float g, float& v) {
      v = kept * v + g;
      w -= v == 0 ? 0 : std::copysign(rate, v);
    };
    update.each(element, update.slot("velocity"));
  }
};

struct PullToOne {
  static constexpr std::string_view type = "pull_to_one";
  double coefficient = 1;

  void declare(Options& options) { options.add("coefficient", coefficient, "How hard to pull."); }
  void add_gradient(Targets targets, Clock) const {
    for (const Target& target : targets) {
      const auto strength = static_cast<float>(coefficient * target.decay_mult);
      view(target.gradient).array() += strength * (view(target.value).array() - 1);
    }
  }
};

struct Ceiling {
  static constexpr std::string_view type = "ceiling";
  double height = 1;

  void declare(Options& options) { options.add("height", height, "The largest weight."); }
  void limit_values(Targets targets, Clock) const {
    for (const Target& target : targets) {
      view(target.value) = view(target.value).cwiseMin(static_cast<float>(height));
    }
  }
};

struct HalveEachEpoch {
  static constexpr std::string_view type = "halve_each_epoch";

  void declare(Options&) {}
  static double factor(const SchedulePoint& point) { return std::pow(0.5, point.clock.epoch); }
};

void own_types() {
  Rule::registry().add<Signum>();
  Regularizer::registry().add<PullToOne>();
  Constraint::registry().add<Ceiling>();
  Schedule::registry().add<HalveEachEpoch>();

  const Recipe recipe{.optimizer = Signum{.learning_rate = 1},
                      .schedule = HalveEachEpoch{},
                      .regularizer = PullToOne{},
                      .constraint = {Ceiling{.height = 2}}};
  const Variable w{"w", Tensor::of({2}, {0, 5})};
  Optimizer optimizer(from_value<Recipe>(to_value(recipe)), {w});
  optimizer.set_epoch(1);
  optimizer.apply_gradients({{"w", Tensor::zeros({2})}});  // w is now (0.5, 2)
  expect(w.value[0], 0.5);
  expect(w.value[1], 2);
  expect(optimizer.slot("w", "velocity")[1], 4);
}

}  // namespace

int main() { own_types(); }
