#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/variable.hpp"
#include "descent/optim/recipe.hpp"

namespace descent {

/// How an optimizer runs, as opposed to what it computes.
struct OptimizerSettings {
  /// If this is empty, the optimizer is named after its rule's type.
  std::string name{};
  /// The length of the run. Schedules without a `total_steps` of their own use it, and so do
  /// lengths in percent.
  std::int64_t total_steps = 0;
  /// Schedules need this if they have lengths in epochs.
  std::int64_t steps_per_epoch = 0;
  /// Makes every call safe from several threads at once.
  bool use_locking = false;
  /// Whether to refuse gradients that contain NaN or infinity. Switch it off only if you check the
  /// gradients elsewhere.
  bool check_finite = true;
  /// Threads that share the work on large tensors. The results are the same, bit for bit, with any
  /// number of threads. The thread pool must outlive the optimizer.
  ThreadPool* pool = nullptr;
};

/// A count of updates that several optimizers may share.
using GlobalStep = std::atomic<std::int64_t>;

struct StepOptions {
  /// The variables to compute gradients for; by default all that are trained.
  std::optional<Variables> variables{};
  /// If this is set, the update adds one to it.
  GlobalStep* global_step = nullptr;
};

struct LossAndGradients {
  double loss = 0;
  Gradients gradients;
};

/// An optimizer's own state, without the variables' values.
struct OptimizerWeights {
  std::int64_t iterations = 0;
  /// Sorted by name.
  std::vector<NamedTensor> slots;
};

using StepFunction = std::function<double(std::int64_t step)>;

/// Updates variables from their gradients, as a recipe says. Each update applies, in this order,
/// the regularizer, the gradient constraints, the weight decay, the rule and the value constraints.
/// A call that is refused throws and changes nothing.
class Optimizer {
 public:
  Optimizer(Recipe recipe, const Variables& variables, OptimizerSettings settings = {});
  Optimizer(Rule rule, const Variables& variables, OptimizerSettings settings = {});
  Optimizer(Optimizer&&) noexcept;
  Optimizer& operator=(Optimizer&&) noexcept;
  ~Optimizer();

  const std::string& name() const;
  Variables variables() const;
  /// Throws for an unknown name. The reference lasts until the next `register_spec`.
  const Variable& variable(const std::string& name) const;
  Recipe recipe() const;

  /// Gives one variable settings of its own. Call it at most once for a variable, and before that
  /// variable's first update. `spec.match` is ignored.
  void register_spec(const std::string& variable, ParamSpec spec);

  // Updating

  /// Calls compute_gradients and then apply_gradients, and returns the loss before the update.
  /// `sam` and `lbfgs` evaluate the loss several times in a step, so they work only through
  /// `minimize`.
  double minimize(Objective& loss, const StepOptions& options = {});
  double minimize(Objective&& loss, const StepOptions& options = {}) {
    return minimize(loss, options);
  }

  LossAndGradients compute_gradients(Objective& loss, const StepOptions& options = {}) const;
  LossAndGradients compute_gradients(Objective&& loss, const StepOptions& options = {}) const {
    return compute_gradients(loss, options);
  }

  /// Takes one step. A variable without a gradient is skipped. The gradients are not modified.
  void apply_gradients(const Gradients& gradients, GlobalStep* global_step = nullptr);
  template <std::same_as<std::map<std::string, Tensor>> Map>
  void apply_gradients(const Map& by_name, GlobalStep* global_step = nullptr) {
    Gradients gradients;
    for (const auto& [variable, gradient] : by_name) {
      gradients.push_back({variable, gradient});
    }
    apply_gradients(gradients, global_step);
  }

  /// Updates one variable as if the step count were `step`, and does not advance the step count. If
  /// `rate` is given, it replaces learning_rate * schedule(step); lr_mult still applies.
  void apply_gradient(const Gradient& gradient, std::int64_t step, std::optional<double> rate = {});

  // Time and rates. The setters change the recipe's top-level rule. They do not change the
  // `optimizer` of a `params` entry.

  /// The number of updates so far, which is the step of the next one.
  std::int64_t iterations() const;
  /// Sets the epoch that rules, regularizers, constraints and schedules see in their Clock.
  void set_epoch(std::int64_t epoch);
  /// Reports a loss to schedules that react to one, such as reduce_on_plateau. Lower is better.
  void observe(double loss);

  /// The learning rate of the next update, including the schedule's factor.
  double learning_rate() const;
  /// Sets the base learning rate. The schedule's factor still multiplies it.
  void set_learning_rate(double rate);
  void set_learning_rate(StepFunction rate);
  /// Sets the rule's `momentum` or `beta1`, whichever it has.
  void set_momentum(double momentum);
  void set_momentum(StepFunction momentum);

  // State

  /// Returns a handle to the slot `<variable>/<slot>`, and creates the slot on its first use. A
  /// slot is a tensor of optimizer state, such as Adam's `m`.
  Tensor slot(const std::string& variable, const std::string& slot);
  /// Like `slot`, but for a slot that you define. It is saved with the other slots.
  Tensor add_slot(const std::string& variable, const SlotSpec& spec);
  /// Adds state that belongs to no variable. It is a scalar unless `spec` has a shape.
  Tensor add_state(const SlotSpec& spec);
  /// The sorted names of the slots in use, without the `<variable>/` prefix.
  std::vector<std::string> slot_names() const;

  /// Returns a copy of the optimizer's state. Slots that do not exist yet are created first, so the
  /// result fits any optimizer with the same recipe and variables.
  OptimizerWeights get_weights();
  /// Like `get_weights`, but without copying. The tensors change with the next update.
  OptimizerWeights view_weights();
  void set_weights(const OptimizerWeights& weights);

  /// Swaps the variables' values with their moving averages. Call it again to swap them back before
  /// the next update.
  void swap_averages();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace descent
