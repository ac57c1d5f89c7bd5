#pragma once

#include "descent/optim/regularizer.hpp"

// Throughout, c = coefficient * decay_mult.
namespace descent::regularizer {

struct None {
  static constexpr std::string_view type = "none";

  void declare(Options&) {}
  static Reach reach() { return Reach::element; }
  void add_gradient(Targets, Clock) const {}
};

/// The penalty c / 2 * w^2: g += c * w.
struct L2 {
  static constexpr std::string_view type = "l2";
  double coefficient = 1e-4;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  void add_gradient(Targets targets, Clock clock) const;
  double penalty(Targets targets, Clock clock) const;
};

/// The penalty c * |w|: g += c * sign(w).
struct L1 {
  static constexpr std::string_view type = "l1";
  double coefficient = 1e-4;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  void add_gradient(Targets targets, Clock clock) const;
  double penalty(Targets targets, Clock clock) const;
};

/// g += c * (l1_ratio * sign(w) + (1 - l1_ratio) * w) (Zou and Hastie, 2005).
struct ElasticNet {
  static constexpr std::string_view type = "elastic_net";
  double coefficient = 1e-4;
  double l1_ratio = 0.5;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  void add_gradient(Targets targets, Clock clock) const;
  double penalty(Targets targets, Clock clock) const;
};

enum class Groups : std::uint8_t { rows, columns };
std::vector<std::string> choice_names(Groups);

/// The penalty c * |group| for each row or column: g += c * w / |group|, and 0 for a group of zeros
/// (Yuan and Lin, 2006). With `together`, group i is made of row or column i of all the tensors.
struct GroupLasso {
  static constexpr std::string_view type = "group_lasso";
  double coefficient = 1e-4;
  Groups groups = Groups::rows;
  bool together = false;

  void declare(Options& options);
  Reach reach() const;
  void check(const std::vector<NamedShape>& tensors) const;
  void add_gradient(Targets targets, Clock clock) const;
  double penalty(Targets targets, Clock clock) const;
};

}  // namespace descent::regularizer
