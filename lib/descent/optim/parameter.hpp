#pragma once

#include <optional>
#include <vector>

#include "descent/core/variable.hpp"
#include "descent/optim/resolved_spec.hpp"
#include "descent/optim/sparse_rows.hpp"

namespace descent::detail {

/// A variable bound to its settings and slots, and its part in the update under way.
class Parameter {
 public:
  Parameter(Variable variable, const Recipe& recipe);

  const Variable& variable() const { return variable_; }
  const ResolvedSpec& spec() const { return spec_; }
  bool is_trained() const { return variable_.trainable && !spec_.frozen.value; }
  bool has_slots() const { return slots_are_made_; }
  bool uses_slot(const std::string& name) const;

  /// Makes the slots, at the first call.
  void make_slots(SlotStore& store);

  /// Changes no slot.
  void set_momentum(double momentum) { spec_.optimizer.value.set_momentum(momentum); }
  /// From now on it has the slots that its rule needs at a momentum above zero.
  void allow_for_momentum(SlotStore& store);

  /// Throws if the gradient does not fit.
  void check(const Gradient& gradient) const;

  /// Begins an update. Until `apply`, nothing of the variable or its slots changes.
  /// `may_move` says that the gradient's numbers are a variable's, which this update may change.
  void stage(const Gradient& gradient, bool may_move, SlotStore& store);
  void unstage() { gradient_ = nullptr; }
  bool is_staged() const { return gradient_ != nullptr; }
  Target target() const;

  struct Context {
    Clock clock;
    ThreadPool& pool;
    Tensor& scratch;
  };

  /// These two enclose the rule's work. The first returns what the rule is to be given.
  Update before_rule(double rate, const Context& context);
  void after_rule(const Context& context);
  /// After the value constraints: writes sparse rows back and feeds the average.
  void finish(const Context& context);

  /// The moving average of the values; null until there is one.
  const Tensor* average() const {
    return Averaging::find_in(averaging_ ? wrapper_slots_ : rule_slots_);
  }

 private:
  void check_sparse(const Gradient& gradient) const;
  bool edits_gradient() const;
  Update whole_update(const Context& context) const;

  Variable variable_;
  ResolvedSpec spec_;
  std::optional<Lookahead> lookahead_;
  std::optional<Averaging> averaging_;

  std::vector<SlotSpec> rule_slot_specs_;
  bool allows_for_momentum_ = false;
  bool slots_are_made_ = false;
  std::vector<NamedTensor> rule_slots_;
  std::vector<NamedTensor> wrapper_slots_;

  /// The caller's gradient, or one of the two copies below, as the caller's is never written.
  const Tensor* gradient_ = nullptr;
  Tensor own_gradient_;
  std::optional<SparseRows> sparse_;
};

}  // namespace descent::detail
