#pragma once

#include <set>

#include "descent/fit/planner.hpp"
#include "descent/sweep/space.hpp"

namespace descent {

/// Turns a trial's settings into a plan. Safe from several threads.
class TrialPlanner {
 public:
  /// The log hears of the first reading of the table. It must outlive this.
  TrialPlanner(Config base, Log& log);

  /// Throws one InputError with all that is wrong anywhere in the space.
  void validate(const Space& space);
  /// The part of that which needs no data. Returns the points that it checked.
  std::vector<Point> validate_settings(const Space& space) const;

  /// In bytes, of the largest trial that `validate` saw.
  double max_memory() const { return max_memory_; }
  /// The largest `gpu_share_of` among them.
  double max_gpu_share() const { return max_gpu_share_; }

  /// The most epochs that any of them has.
  std::int64_t max_epochs() const { return max_epochs_; }

  /// `repeat` is added to the seeds that `sweep.vary` names. A run that has begun gives the members
  /// that it has stored.
  Plan plan_for(const Value& settings, std::int64_t repeat = 0,
                const std::vector<Value>& stored_members = {});

  /// The files that any trial reads, once they are validated.
  std::vector<std::filesystem::path> inputs() const { return {inputs_.begin(), inputs_.end()}; }

 private:
  /// A row's place in the split follows from its inputs. If the trials' inputs differ, this sets
  /// `data.split_by` to those that they share, so that all are judged on the same rows.
  void find_shared_columns(const Space& space, const std::vector<Point>& points);
  Plan plan_for(const Value& settings, std::int64_t repeat,
                const std::vector<Value>& stored_members, Log& log);
  void check_repeats_differ(const Space& space, Problems& problems);
  Config config_for(const Value& settings, Problems& problems) const;
  void refuse_other_split(const Config& trial, Problems& problems) const;

  Config base_;
  Log& log_;
  Planner planner_;
  std::set<std::filesystem::path> inputs_;
  double max_memory_ = 0;
  double max_gpu_share_ = 0;
  std::int64_t max_epochs_ = 0;
};

}  // namespace descent
