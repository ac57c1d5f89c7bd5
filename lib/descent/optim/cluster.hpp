#pragma once

#include <memory>
#include <string>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/optim/updater.hpp"

namespace descent {

/// How a job ended.
struct Outcome {
  /// An exit status.
  int status = 0;
  std::string message{};
};

/// A call that needs all ranks throws this if one of them has called `conclude` instead.
class JobEnded : public Error {
 public:
  explicit JobEnded(const Outcome& outcome) : Error(outcome.message), status_(outcome.status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// The processes (ranks) of one job. This base class is a single process, and MpiCluster has
/// several. All ranks must make the same calls in the same order. Each must end with `conclude`,
/// even after an error.
class Cluster {
 public:
  virtual ~Cluster() = default;

  virtual std::size_t rank() const { return 0; }
  virtual std::size_t size() const { return 1; }
  /// How many ranks share this one's machine.
  virtual std::size_t neighbours() const { return 1; }
  /// The cores that this rank can keep busy without taking them from another.
  virtual std::size_t cores() const { return usable_cores(); }
  bool leads() const { return rank() == 0; }

  /// The cluster must outlive the updater.
  virtual std::unique_ptr<Updater> make_updater() { return std::make_unique<PlainUpdater>(); }

  /// Returns, on every rank, the bytes that rank `root` passed.
  virtual std::string broadcast(std::string bytes, std::size_t /*root*/) { return bytes; }
  /// Gives the tensor the values that it has on rank 0.
  void take_from_lead(const Tensor& tensor) {
    const std::string own(reinterpret_cast<const char*>(tensor.data()),
                          tensor.size() * sizeof(float));
    broadcast(own, 0).copy(reinterpret_cast<char*>(tensor.data()), own.size());
  }
  /// Returns the largest of the numbers that the ranks pass. The numbers must not be negative.
  virtual int largest(int number) { return number; }

  /// Ends this rank's part in the job, and releases the ranks that wait for it. All ranks get the
  /// same outcome: that of the lowest rank that failed or, if none failed, of the lowest that
  /// concluded.
  virtual Outcome conclude(Outcome own) { return own; }

  static Cluster& alone() {
    static Cluster cluster;
    return cluster;
  }
};

}  // namespace descent
