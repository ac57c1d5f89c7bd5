#include "descent/optim/local_updater.hpp"

#include <fmt/format.h>

#include "descent/core/denormals.hpp"
#include "descent/core/error.hpp"
#include "descent/core/spin.hpp"
#include "descent/core/text.hpp"

namespace descent {

LocalUpdater::LocalUpdater(std::size_t workers, std::unique_ptr<Updater> next)
    : LocalUpdater(workers, Device(), std::move(next)) {}

LocalUpdater::LocalUpdater(std::size_t workers, Device device, std::unique_ptr<Updater> next)
    : next_(std::move(next)),
      device_(std::move(device)),
      accumulator_(device_),
      requests_(workers) {
  if (workers == 0 || !next_) {
    throw InputError("a local updater needs at least one worker, and an updater to hand on to");
  }
}

void LocalUpdater::set_up(Recipe recipe, const Variables& variables, OptimizerSettings settings) {
  next_->set_up(std::move(recipe), to_device(variables, device_), std::move(settings));
  std::ranges::copy_if(variables, std::back_inserter(originals_),
                       [&](const Variable& one) { return one.value.device() != device_; });
  refresh_replica(optimizer(), {.replica = &originals_});
}

double LocalUpdater::apply(const Gradients& gradients, const Share& share) {
  return meet({gradients, std::nullopt, share});
}

void LocalUpdater::apply_one(const Gradient& gradient, std::int64_t step, const Share& share) {
  meet({{&gradient, 1}, step, share});
}

double LocalUpdater::minimize(Objective& loss, const Share& share) {
  return meet({{}, std::nullopt, share, &loss});
}

void LocalUpdater::fail(std::exception_ptr error) {
  const std::lock_guard lock(mutex_);
  if (!failure_) {
    failure_ = error ? std::move(error) : std::make_exception_ptr(Error("a worker failed"));
  }
  has_failed_ = true;
  changed_.notify_all();
}

template <class Condition>
std::unique_lock<std::mutex> LocalUpdater::await(const Condition& done) {
  const auto may_go = [&] { return done() || has_failed_; };
  spin_until(may_go);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, may_go);
  return lock;
}

double LocalUpdater::meet(const Request& request) {
  // No round can end without this worker, so the number cannot change before it arrives.
  const std::uint64_t round = round_;
  arrive(request);
  if (request.share.worker == 0) {
    lead();
  }
  const auto lock = await([&] { return round_ != round; });
  if (round_ == round) {
    std::rethrow_exception(failure_);
  }
  if (round_error_) {
    std::rethrow_exception(round_error_);
  }
  return round_loss_;
}

void LocalUpdater::arrive(const Request& request) {
  const std::size_t worker = request.share.worker;
  std::unique_lock lock(mutex_);
  if (!failure_ && (worker >= requests_.size() || requests_[worker] != nullptr)) {
    lock.unlock();
    fail(std::make_exception_ptr(InputError(
        fmt::format("each of the {} workers needs its own number below that, but {} is not free",
                    requests_.size(), worker))));
    lock.lock();
  }
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  requests_[worker] = &request;
  ++arrived_;
  changed_.notify_all();
}

void LocalUpdater::lead() {
  // The lock is held throughout, so no failure can release a worker whose gradients are being read.
  const auto lock = await([this] { return arrived_ == requests_.size(); });
  if (failure_) {
    return;
  }
  try {
    round_error_ = nullptr;
    round_loss_ = update();
  } catch (...) {
    round_error_ = std::current_exception();
    accumulator_.discard();
  }
  std::ranges::fill(requests_, nullptr);
  arrived_ = 0;
  ++round_;
  changed_.notify_all();
}

void LocalUpdater::check_agreement() const {
  const auto purpose = [](const Request& request) {
    return request.step
               ? fmt::format("{} at step {}", quote(request.gradients.front().name), *request.step)
               : (request.loss != nullptr ? "minimize" : "a whole step");
  };
  const Request& first = *requests_.front();
  for (const Request* other : requests_) {
    if (other->step != first.step || (other->loss == nullptr) != (first.loss == nullptr) ||
        (first.step && other->gradients.front().name != first.gradients.front().name)) {
      throw InputError(
          fmt::format("worker 0 asks for {} and worker {} for {}; all must keep the same order",
                      purpose(first), other->share.worker, purpose(*other)));
    }
  }
}

double LocalUpdater::evaluate_losses(Gradients& gradients) {
  std::vector<LossAndGradients> parts(requests_.size());
  ThreadPool& pool = evaluators_ ? *evaluators_ : evaluators_.emplace(requests_.size());
  refresh_replicas();
  pool.run(parts.size(), [&](std::size_t worker) {
    if (const Request& request = *requests_[worker]; request.share.rows > 0) {
      parts[worker].gradients = gradients;
      for (Gradient& zeros : parts[worker].gradients) {
        // A loss fills gradients that lie beside the variables which it knows.
        const auto original = std::ranges::find(originals_, zeros.name, &Variable::name);
        zeros.value =
            Tensor::zeros_like(original != originals_.end() ? original->value : zeros.value);
      }
      parts[worker].loss = request.loss->evaluate(parts[worker].gradients);
    }
  });
  double rows = 0;
  double sum = 0;
  for (std::size_t worker = 0; worker < parts.size(); ++worker) {
    const double own = requests_[worker]->share.rows;
    accumulator_.add(parts[worker].gradients, own);
    rows += own;
    sum += own * parts[worker].loss;
  }
  fill_gradients(gradients, accumulator_.take_mean());
  return sum / rows;
}

double LocalUpdater::update() {
  check_agreement();
  const FlushDenormals flush;
  Share joint{.rows = 0};
  for (const Request* request : requests_) {
    check_replica(optimizer(), request->share);
    accumulator_.add(request->gradients, request->share.rows);
    joint.rows += request->share.rows;
    joint.loss += request->share.rows > 0 ? request->share.rows * request->share.loss : 0;
  }
  joint.loss = joint.rows > 0 ? joint.loss / joint.rows : 0;

  const Request& first = *requests_.front();
  const Gradients& mean = accumulator_.take_mean();
  if (first.loss != nullptr) {
    ObjectiveOf mean_loss([this](Gradients& gradients) { return evaluate_losses(gradients); });
    try {
      joint.loss = next_->minimize(mean_loss, joint);
    } catch (...) {
      refresh_replicas();
      throw;
    }
  } else if (first.step) {
    next_->apply_one(mean.empty() ? first.gradients.front() : mean.front(), *first.step, joint);
  } else {
    joint.loss = next_->apply(mean, joint);
  }
  refresh_replicas(first.step ? &first.gradients.front().name : nullptr);
  return joint.loss;
}

void LocalUpdater::refresh_replicas(const std::string* only) {
  refresh_replica(optimizer(), {.replica = &originals_}, only);
  for (const Request* request : requests_) {
    refresh_replica(optimizer(), request->share, only);
  }
}

}  // namespace descent
