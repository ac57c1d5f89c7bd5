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
  /// By default the rule's type.
  std::string name{};
  /// The length of the run, for schedules without `total_steps` of their own, and for lengths in
  /// percent.
  std::int64_t total_steps = 0;
  /// For schedules with lengths in epochs.
  std::int64_t steps_per_epoch = 0;
  /// Makes every call safe from several threads at once.
  bool use_locking = false;
  /// Switch off only if you check gradients elsewhere.
  bool check_finite = true;
  /// Threads for large tensors; they change no bit. The thread pool must outlive the optimizer.
  ThreadPool* pool = nullptr;
};

/// A count of updates that several optimizers may share.
using GlobalStep = std::atomic<std::int64_t>;

struct StepOptions {
  /// The variables to compute gradients for; by default all that are trained.
  std::optional<Variables> variables{};
  /// Rises by one with the update.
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

/// Moves variables by their gradients as a recipe says: regularizer, gradient constraints, decay,
/// rule, value constraints. A call that is refused throws and changes nothing.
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

  /// Adds a spec for exactly this variable, once, before its first update. `spec.match` is ignored.
  void register_spec(const std::string& variable, ParamSpec spec);

  // Updating

  /// compute_gradients, then apply_gradients; `sam` and `lbfgs` evaluate the loss more often, and
  /// work only through this. Returns the loss before the update.
  double minimize(Objective& loss, const StepOptions& options = {});
  double minimize(Objective&& loss, const StepOptions& options = {}) {
    return minimize(loss, options);
  }

  LossAndGradients compute_gradients(Objective& loss, const StepOptions& options = {}) const;
  LossAndGradients compute_gradients(Objective&& loss, const StepOptions& options = {}) const {
    return compute_gradients(loss, options);
  }

  /// One step. A variable without a gradient is skipped. The gradients are only read.
  void apply_gradients(const Gradients& gradients, GlobalStep* global_step = nullptr);
  template <std::same_as<std::map<std::string, Tensor>> Map>
  void apply_gradients(const Map& by_name, GlobalStep* global_step = nullptr) {
    Gradients gradients;
    for (const auto& [variable, gradient] : by_name) {
      gradients.push_back({variable, gradient});
    }
    apply_gradients(gradients, global_step);
  }

  /// Updates one variable as of `step`, and leaves the step count alone. A given `rate` stands for
  /// learning_rate * schedule(step); lr_mult still applies.
  void apply_gradient(const Gradient& gradient, std::int64_t step, std::optional<double> rate = {});

  // Time and rates. The setters reach the top-level rule, not the `optimizer` of a `params` entry.

  /// The number of updates so far, which is the step of the next one.
  std::int64_t iterations() const;
  /// For rules, regularizers, constraints and schedules that ask.
  void set_epoch(std::int64_t epoch);
  /// Tells schedules such as reduce_on_plateau how it is going. Lower is better.
  void observe(double loss);

  /// The rate of the next update, with the schedule's factor.
  double learning_rate() const;
  /// The schedule's factor still multiplies it.
  void set_learning_rate(double rate);
  void set_learning_rate(StepFunction rate);
  /// The rule's `momentum` or `beta1`.
  void set_momentum(double momentum);
  void set_momentum(StepFunction momentum);

  // State

  /// A handle to `<variable>/<slot>`, made now if this is its first use.
  Tensor slot(const std::string& variable, const std::string& slot);
  /// The same for a slot of your own, which is then saved with the others.
  Tensor add_slot(const std::string& variable, const SlotSpec& spec);
  /// State that belongs to no variable; a scalar unless `spec` has a shape.
  Tensor add_state(const SlotSpec& spec);
  /// The slot names in use, without their variables, sorted.
  std::vector<std::string> slot_names() const;

  /// Makes all slots that are still missing, so the result fits any optimizer like this one.
  OptimizerWeights get_weights();
  /// The same without the copy: the tensors change with the next update.
  OptimizerWeights view_weights();
  void set_weights(const OptimizerWeights& weights);

  /// Exchanges the variables' values with their moving averages. Call it again before updating.
  void swap_averages();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace descent
