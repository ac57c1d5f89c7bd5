#pragma once

#include <optional>

#include "descent/optim/optimizer.hpp"

namespace descent {

/// One worker's part in a step, beside its gradients, which are those of its own rows' mean loss.
struct Share {
  /// Its weight in the average. With 0 its gradients are not looked at.
  double rows = 1;
  /// The mean over its rows.
  double loss = 0;
  /// From 0, among the workers of this process.
  std::size_t worker = 0;
  /// The worker's own copies of the variables, if it has any; they get the new values.
  const Variables* replica = nullptr;
};

/// Brings the gradients of one or many workers to one optimizer.
class Updater {
 public:
  virtual ~Updater() = default;

  /// Once, before all else.
  virtual void set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) = 0;

  /// Not to be used while a step is under way.
  virtual Optimizer& optimizer() = 0;

  void register_spec(const std::string& variable, ParamSpec spec) {
    optimizer().register_spec(variable, std::move(spec));
  }

  /// Returns once the step is taken, with the mean loss over all workers' rows.
  virtual double apply(const Gradients& gradients, const Share& share) = 0;

  /// The same for one parameter, as Optimizer::apply_gradient. All workers must name the same one.
  virtual void apply_one(const Gradient& gradient, std::int64_t step, const Share& share) = 0;

  /// As Optimizer::minimize, for the mean of all workers' losses, so `sam` and `lbfgs` work too.
  /// `share.loss` is not used.
  virtual double minimize(Objective& loss, const Share& share) = 0;
};

/// For a single worker: forwards to its optimizer.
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
  /// Calls `work`. An InputError that it throws for one worker is thrown for all.
  virtual void refuse_together(const std::function<void()>& work) { work(); }

 private:
  std::optional<Optimizer> optimizer_;
};

/// Calls a function for the loss and the gradients.
class ObjectiveOf final : public Objective {
 public:
  explicit ObjectiveOf(std::function<double(Gradients&)> evaluate)
      : evaluate_(std::move(evaluate)) {}
  double evaluate(Gradients& gradients) override { return evaluate_(gradients); }

 private:
  std::function<double(Gradients&)> evaluate_;
};

/// Copies each wanted gradient from those computed, and erases the wanted ones that are not there.
void fill_gradients(Gradients& wanted, const Gradients& computed);

/// Throws InputError unless the share's replica, if it has one, fits the optimizer's variables.
void check_replica(const Optimizer& optimizer, const Share& share);

/// Copies the optimizer's values into the share's replica, if it has one.
void refresh_replica(const Optimizer& optimizer, const Share& share,
                     const std::string* only = nullptr);

}  // namespace descent
