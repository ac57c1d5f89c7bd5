#pragma once

#include <optional>
#include <span>

#include "descent/optim/cluster.hpp"

namespace descent {

/// The ranks of MPI_COMM_WORLD. If the caller has not initialized MPI, this class initializes it
/// and later finalizes it.
///
/// Every exchange opens with a roll call, which is a message of one fixed size. A rank that fails
/// answers the next roll call, whichever exchange the others have reached, so none of them is left
/// waiting.
class MpiCluster final : public Cluster {
 public:
  MpiCluster();
  ~MpiCluster() override;
  MpiCluster(const MpiCluster&) = delete;
  MpiCluster& operator=(const MpiCluster&) = delete;

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }
  std::size_t neighbours() const override { return neighbours_; }
  std::size_t cores() const override { return usable_cores(neighbours_, sharers_); }

  std::unique_ptr<Updater> make_updater() override;
  std::string broadcast(std::string bytes, std::size_t root) override;
  int largest(int number) override;
  Outcome conclude(Outcome own) override;

  /// Replaces the numbers by their sums over all ranks. Ranks that give different counts all get an
  /// InputError.
  void sum(std::span<float> numbers);
  void sum(std::span<double> numbers);

 private:
  class Wire;

  /// Returns the largest `number`. Throws JobEnded if a rank has concluded.
  int call_roll(std::int64_t purpose, int number = 0);
  void settle(const std::optional<Outcome>& own);

  std::unique_ptr<Wire> wire_;
  std::size_t rank_;
  std::size_t size_;
  std::size_t neighbours_ = 0;
  /// The neighbours, this rank included, that may run on one of its cores.
  std::size_t sharers_ = 0;
  std::optional<Outcome> outcome_;
};

}  // namespace descent
