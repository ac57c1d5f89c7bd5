#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

#include "descent/optim/accumulator.hpp"
#include "descent/optim/updater.hpp"

namespace descent {

/// Serves several threads. Each hands in its gradients and waits. When all are in, they are
/// averaged by rows in the workers' order, so the order of arrival changes no bit, and worker 0's
/// thread applies the mean once. If that is refused, every worker gets the error and nothing has
/// changed.
class LocalUpdater final : public Updater {
 public:
  /// `next` gets the mean as one share; an MPI updater there joins it with other processes'.
  explicit LocalUpdater(std::size_t workers,
                        std::unique_ptr<Updater> next = std::make_unique<PlainUpdater>());
  /// The mean is taken and the update is made on this device, wherever the workers' gradients lie.
  /// A variable that lies elsewhere is copied there, and gets its new values after each update.
  LocalUpdater(std::size_t workers, Device device,
               std::unique_ptr<Updater> next = std::make_unique<PlainUpdater>());

  void set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) override;
  Optimizer& optimizer() override { return next_->optimizer(); }
  double apply(const Gradients& gradients, const Share& share) override;
  void apply_one(const Gradient& gradient, std::int64_t step, const Share& share) override;
  /// The losses are evaluated side by side, but not each on its own worker's thread. One that
  /// cannot go on must throw, and not call `fail`.
  double minimize(Objective& loss, const Share& share) override;

  /// For a worker that cannot go on: all who wait, now or later, get its error.
  void fail(std::exception_ptr error);

 private:
  struct Request {
    std::span<const Gradient> gradients;
    /// Set for the update of one parameter.
    std::optional<std::int64_t> step;
    Share share;
    /// Set in place of the gradients.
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
