#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "descent/optim/parameter.hpp"

namespace descent::detail {

/// The parameters of one optimizer, and the order of the stages that an update takes them through.
class ParameterSet {
 public:
  ParameterSet(const Variables& variables, const Recipe& recipe);

  std::vector<Parameter>& all() { return parameters_; }
  const std::vector<Parameter>& all() const { return parameters_; }
  /// Throws for an unknown name.
  std::size_t index_of(const std::string& name) const;

  /// Checks all the gradients, then takes them through the regularizers and gradient constraints.
  /// No variable or slot changes yet, so an error here leaves all as it was.
  void stage(std::span<const Gradient> gradients, SlotStore& store, Clock clock, bool check_finite,
             ThreadPool& pool);

  /// Moves each staged parameter at `rate_of(parameter)`, which is asked for all before any moves.
  template <class RateOf>
  void apply(const RateOf& rate_of, Clock clock, ThreadPool& pool) {
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      rates_[i] = parameters_[i].is_staged() ? rate_of(parameters_[i]) : 0;
    }
    apply_rates(clock, pool);
  }

  /// Lets `move` stand in for the rule, with all staged parameters at once.
  void apply_jointly(const std::function<void(std::span<const Update>)>& move, double rate,
                     Clock clock, ThreadPool& pool);

  /// The regularizers' part of the loss, for the staged parameters.
  double penalty(Clock clock);

 private:
  /// The parameters that share one rule, one regularizer or one list of constraints.
  using Group = std::vector<std::size_t>;

  void match(std::span<const Gradient> gradients, bool check_finite, ThreadPool& pool);
  void apply_rates(Clock clock, ThreadPool& pool);
  void finish(const Parameter::Context& context);
  Targets staged_in(const Group& group);
  std::span<const Update> updates_of(const Group& group, const Parameter::Context& context);

  std::vector<Parameter> parameters_;
  std::unordered_map<std::string, std::size_t> index_;
  /// Where each variable's numbers begin.
  std::unordered_set<const float*> values_;
  std::vector<Device> gpus_;
  std::vector<Group> ruled_;
  std::vector<Group> regularized_;
  std::vector<Group> constrained_;

  // Reused from update to update, so that a dense update allocates nothing.
  std::vector<const Gradient*> given_;
  std::vector<double> rates_;
  std::vector<Target> targets_;
  std::vector<Update> updates_;
  Tensor scratch_;
};

}  // namespace descent::detail
