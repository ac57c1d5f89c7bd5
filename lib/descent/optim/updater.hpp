#pragma once

#include <optional>

#include "descent/optim/optimizer.hpp"

namespace descent {

/// What one worker contributes to a step, besides its gradients. A worker's gradients are those of
/// the mean loss over its own rows.
struct Share {
  /// The worker's weight in the average. If it is 0, the worker's gradients are ignored.
  double rows = 1;
  /// The mean loss over the worker's rows.
  double loss = 0;
  /// The worker's index within this process, from 0.
  std::size_t worker = 0;
  /// The worker's own copies of the variables, if it has any. They get the new values after the
  /// step.
  const Variables* replica = nullptr;
};

/// Collects the gradients of one or many workers, and applies their mean with one optimizer.
class Updater {
 public:
  virtual ~Updater() = default;

  /// Creates the optimizer. Call it once, before any other function.
  virtual void set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) = 0;

  /// Do not use the optimizer while a step is under way.
  virtual Optimizer& optimizer() = 0;

  void register_spec(const std::string& variable, ParamSpec spec) {
    optimizer().register_spec(variable, std::move(spec));
  }

  /// Hands in one worker's gradients, and waits until the step is taken. Returns the mean loss over
  /// all workers' rows.
  virtual double apply(const Gradients& gradients, const Share& share) = 0;

  /// Like `apply`, but updates one parameter, as Optimizer::apply_gradient does. All workers must
  /// name the same parameter.
  virtual void apply_one(const Gradient& gradient, std::int64_t step, const Share& share) = 0;

  /// Like Optimizer::minimize, for the mean of all workers' losses. `sam` and `lbfgs` work through
  /// this too. `share.loss` is not used.
  virtual double minimize(Objective& loss, const Share& share) = 0;
};

/// An updater for a single worker. It forwards each call to its optimizer.
class PlainUpdater : public Updater {
 public:
  void set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) override;
  Optimizer& optimizer() override;
  double apply(const Gradients& gradients, const Share& share) override;
  void apply_one(const Gradient& gradient, std::int64_t step, const Share& share) override;
  double minimize(Objective& loss, const Share& share) override;

 protected:
  /// The gradients and the share of all workers together.
  struct Reduced {
    const Gradients& gradients;
    Share share;
  };
  virtual Reduced reduce(const Gradients& gradients, const Share& share);
  /// Calls `work`. If that throws an InputError for one worker, all workers get the error.
  virtual void refuse_together(const std::function<void()>& work) { work(); }

 private:
  std::optional<Optimizer> optimizer_;
};

/// An Objective that calls a function to get the loss and the gradients.
class ObjectiveOf final : public Objective {
 public:
  explicit ObjectiveOf(std::function<double(Gradients&)> evaluate)
      : evaluate_(std::move(evaluate)) {}
  double evaluate(Gradients& gradients) override { return evaluate_(gradients); }

 private:
  std::function<double(Gradients&)> evaluate_;
};

/// Copies each gradient in `wanted` from `computed`. A gradient that `computed` lacks is erased
/// from `wanted`.
void fill_gradients(Gradients& wanted, const Gradients& computed);

/// Throws InputError unless the share's replica, if it has one, fits the optimizer's variables.
void check_replica(const Optimizer& optimizer, const Share& share);

/// Copies the optimizer's values into the share's replica, if it has one. If `only` is given, just
/// the variable of that name is copied.
void refresh_replica(const Optimizer& optimizer, const Share& share,
                     const std::string* only = nullptr);

}  // namespace descent
