#pragma once

#include "descent/optim/constraint.hpp"

namespace descent::constraint {

struct None {
  static constexpr std::string_view type = "none";

  void declare(Options&) {}
  static Reach reach() { return Reach::element; }
  void limit_values(Targets, Clock) const {}
};

/// Each element of the gradient is kept within plus and minus the threshold.
struct ClipValue {
  static constexpr std::string_view type = "clip_value";
  double threshold = 1;

  void declare(Options& options);
  static Reach reach() { return Reach::element; }
  void limit_gradients(Targets targets, Clock clock) const;
};

/// g *= min(1, threshold / |g|), for each tensor.
struct ClipNorm {
  static constexpr std::string_view type = "clip_norm";
  double threshold = 1;

  void declare(Options& options);
  void limit_gradients(Targets targets, Clock clock) const;
};

/// Like ClipNorm, but with one norm over all the tensors that the constraint applies to (Pascanu et
/// al., 2013).
struct ClipGlobalNorm {
  static constexpr std::string_view type = "clip_global_norm";
  double threshold = 1;

  void declare(Options& options);
  static Reach reach() { return Reach::tensors; }
  void limit_gradients(Targets targets, Clock clock) const;
};

/// Each row of a weight is shrunk to a norm of at most the threshold. A vector is one row.
struct MaxNorm {
  static constexpr std::string_view type = "max_norm";
  double threshold = 2;

  void declare(Options& options);
  static Reach reach() { return Reach::row; }
  void limit_values(Targets targets, Clock clock) const;
};

/// Each row of a weight is scaled to a norm of 1, unless it is all zeros. A vector is one row.
struct UnitNorm {
  static constexpr std::string_view type = "unit_norm";

  void declare(Options&) {}
  static Reach reach() { return Reach::row; }
  static void limit_values(Targets targets, Clock clock);
};

/// w = max(w, 0).
struct NonNegative {
  static constexpr std::string_view type = "non_negative";

  void declare(Options&) {}
  static Reach reach() { return Reach::element; }
  static void limit_values(Targets targets, Clock clock);
};

}  // namespace descent::constraint
