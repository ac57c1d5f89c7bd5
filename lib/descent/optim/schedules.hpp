#pragma once

#include "descent/optim/schedule.hpp"

// Throughout, t counts the steps since the warm-up and T is the number of steps after it.
namespace descent::schedule {

/// 1 at every step.
struct Constant {
  static constexpr std::string_view type = "constant";

  void declare(Options&) {}
  static double factor(const SchedulePoint&) { return 1; }
};

/// The factor is always 1, and there is no warm-up.
struct None : Constant {
  static constexpr std::string_view type = "none";
};

/// factor ^ floor(t / step_size).
struct Step {
  static constexpr std::string_view type = "step";
  Length step_size = 1000;
  /// A config calls this option `factor`.
  double drop = 0.1;

  void declare(Options& options);
  double factor(const SchedulePoint& point) const;
};

/// factor ^ (the number of milestones <= t).
struct Multistep {
  static constexpr std::string_view type = "multistep";
  std::vector<Length> milestones{};
  /// A config calls this option `factor`.
  double drop = 0.1;

  void declare(Options& options);
  double factor(const SchedulePoint& point) const;
};

/// decay_rate ^ (t / decay_steps).
struct Exponential {
  static constexpr std::string_view type = "exponential";
  Length decay_steps = 1000;
  double decay_rate = 0.9;
  bool staircase = false;

  void declare(Options& options);
  double factor(const SchedulePoint& point) const;
};

/// (1 + decay_rate * t / decay_steps) ^ -power.
struct InverseTime {
  static constexpr std::string_view type = "inverse_time";
  Length decay_steps = 1000;
  double decay_rate = 1;
  bool staircase = false;
  double power = 1;

  void declare(Options& options);
  double factor(const SchedulePoint& point) const;
};

/// end_factor + (1 - end_factor) * (1 - t / T) ^ power.
struct Polynomial {
  static constexpr std::string_view type = "polynomial";
  double power = 1;
  double end_factor = 0;

  void declare(Options& options);
  static bool needs_length() { return true; }
  double factor(const SchedulePoint& point) const;
};

/// start_factor + (end_factor - start_factor) * t / T.
struct Linear {
  static constexpr std::string_view type = "linear";
  double start_factor = 1;
  double end_factor = 0;

  void declare(Options& options);
  static bool needs_length() { return true; }
  double factor(const SchedulePoint& point) const;
};

/// end_factor + (1 - end_factor) * (1 + cos(pi * t / T)) / 2.
struct Cosine {
  static constexpr std::string_view type = "cosine";
  double end_factor = 0;

  void declare(Options& options);
  static bool needs_length() { return true; }
  double factor(const SchedulePoint& point) const;
};

/// One cosine after another (Loshchilov and Hutter, 2017). Each is `period_mult` times as long as
/// the one before, and starts `peak_mult` times as far above `end_factor`.
struct CosineRestarts {
  static constexpr std::string_view type = "cosine_restarts";
  Length period = 1000;
  double period_mult = 1;
  double peak_mult = 1;
  double end_factor = 0;

  void declare(Options& options);
  double factor(const SchedulePoint& point) const;
};

/// A cosine up to 1 and another down (Smith and Topin, 2019), timed as PyTorch's OneCycleLR.
struct OneCycle {
  static constexpr std::string_view type = "one_cycle";
  double peak_at = 0.3;
  double start_factor = 0.04;
  double end_factor = 4e-6;

  void declare(Options& options);
  static bool needs_length() { return true; }
  double factor(const SchedulePoint& point) const;
};

/// Lowers the rate whenever the observed loss has not improved for more than `patience`
/// observations, as PyTorch's ReduceLROnPlateau does.
struct ReduceOnPlateau {
  static constexpr std::string_view type = "reduce_on_plateau";
  /// A config calls this option `factor`.
  double drop = 0.1;
  Epochs patience = 10;
  double threshold = 1e-4;
  Epochs cooldown = 0;
  double min_factor = 0;

  void declare(Options& options);
  static std::vector<float> initial_state();
  void observe(double loss, std::span<float> state) const;
  double factor(const SchedulePoint& point) const;
};

}  // namespace descent::schedule
