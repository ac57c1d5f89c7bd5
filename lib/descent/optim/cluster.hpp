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

/// Thrown from a call that needs all ranks, when one of them has concluded instead.
class JobEnded : public Error {
 public:
  explicit JobEnded(const Outcome& outcome) : Error(outcome.message), status_(outcome.status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// The processes of one job. This base is a process on its own; MpiCluster is several.
/// All ranks make the same calls in the same order, and each ends with `conclude`, after an error
/// too.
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

  /// The cluster must outlive it.
  virtual std::unique_ptr<Updater> make_updater() { return std::make_unique<PlainUpdater>(); }

  /// The bytes of rank `root`.
  virtual std::string broadcast(std::string bytes, std::size_t /*root*/) { return bytes; }
  /// Gives the tensor the values that it has on rank 0.
  void take_from_lead(const Tensor& tensor) {
    const std::string own(reinterpret_cast<const char*>(tensor.data()),
                          tensor.size() * sizeof(float));
    broadcast(own, 0).copy(reinterpret_cast<char*>(tensor.data()), own.size());
  }
  /// The largest of all ranks' numbers, which are at least 0.
  virtual int largest(int number) { return number; }

  /// Releases the ranks that wait for this one. Returns the outcome of the lowest rank that failed,
  /// or else of the lowest that concluded, and gives the same to all.
  virtual Outcome conclude(Outcome own) { return own; }

  static Cluster& alone() {
    static Cluster cluster;
    return cluster;
  }
};

}  // namespace descent
