#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

#include "descent/optim/accumulator.hpp"
#include "descent/optim/updater.hpp"

namespace descent {

/// An updater for several worker threads in one process. Each worker hands in its gradients and
/// waits for the others. The gradients are then averaged, weighted by each worker's rows. They are
/// summed in the workers' order, so the result does not depend on who arrived first. Worker 0's
/// thread applies the mean once. If the optimizer refuses the update, every worker gets the error
/// and nothing has changed.
class LocalUpdater final : public Updater {
 public:
  /// The mean is passed on to `next`, as if it came from one worker. If `next` is an MPI updater,
  /// it averages that with the means of the other processes.
  explicit LocalUpdater(std::size_t workers,
                        std::unique_ptr<Updater> next = std::make_unique<PlainUpdater>());
  /// The mean and the update are computed on `device`, wherever the workers' gradients are. A
  /// variable on another device is copied to `device`, and the original gets the new values after
  /// each update.
  LocalUpdater(std::size_t workers, Device device,
               std::unique_ptr<Updater> next = std::make_unique<PlainUpdater>());

  void set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) override;
  Optimizer& optimizer() override { return next_->optimizer(); }
  double apply(const Gradients& gradients, const Share& share) override;
  void apply_one(const Gradient& gradient, std::int64_t step, const Share& share) override;
  /// The workers' losses are evaluated in parallel, but not necessarily on their own workers'
  /// threads. A loss that cannot go on must throw; it must not call `fail`.
  double minimize(Objective& loss, const Share& share) override;

  /// A worker that cannot go on calls this. Every worker that waits, now or later, gets the error.
  void fail(std::exception_ptr error);

 private:
  struct Request {
    std::span<const Gradient> gradients;
    /// This is set only for the update of a single parameter.
    std::optional<std::int64_t> step;
    Share share;
    /// `minimize` sets this instead of the gradients.
    Objective* loss = nullptr;
  };

  double meet(const Request& request);
  void arrive(const Request& request);
  void lead();
  double update();
  void refresh_replicas(const std::string* only = nullptr);
  double evaluate_losses(Gradients& gradients);
  void check_agreement() const;
  template <class Condition>
  std::unique_lock<std::mutex> await(const Condition& done);

  std::unique_ptr<Updater> next_;
  Device device_;
  /// The caller's variables that lie on another device.
  Variables originals_;
  GradientAccumulator accumulator_;
  /// Made at the first `minimize`.
  std::optional<ThreadPool> evaluators_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<const Request*> requests_;
  // Written under the mutex; atomic so that a short wait can spin on them.
  std::atomic<std::size_t> arrived_ = 0;
  std::atomic<std::uint64_t> round_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  /// How the last round went.
  std::exception_ptr round_error_;
  double round_loss_ = 0;
};

}  // namespace descent
