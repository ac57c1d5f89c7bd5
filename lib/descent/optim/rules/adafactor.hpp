#pragma once

#include "descent/optim/rule.hpp"

namespace descent {

/// Adafactor (Shazeer and Stern, 2018), as in PyTorch. For a matrix it keeps only the moving
/// averages of g^2 by row (R) and by column (C). At update t, the newest gradient has the weight
/// t^beta2_decay in those averages.
///
///     u = g / max(sqrt(R C / mean(R)), epsilon)
///     w -= max(min_scale, rms(w)) * min(rate, 1 / sqrt(t)) * u / max(1, rms(u) / clip)
struct Adafactor {
  static constexpr std::string_view type = "adafactor";
  double learning_rate = 1e-2;
  double weight_decay = 0;
  double beta2_decay = -0.8;
  double epsilon = 0x1p-23;
  double min_scale = 1e-3;
  double clip = 1;

  void declare(Options& options);
  std::vector<SlotSpec> slots() const;
  void update(const Update& update) const;
};

}  // namespace descent
