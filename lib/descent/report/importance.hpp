#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "descent/calibrate/held_out.hpp"
#include "descent/core/log.hpp"
#include "descent/fit/plan.hpp"

namespace descent {

/// Which columns a model needs, and how its prediction follows them.
///
/// Importance is by permutation (Breiman, 2001): how much worse a model gets when one column's
/// cells are shuffled among the rows. All inputs that are made from the column move together.
struct Importance {
  struct Effect {
    std::string column;
    /// The mean over the shuffles, and their standard deviation.
    double loss_increase = 0;
    double spread = 0;
    /// The mean change of the task's main metric.
    double metric_change = 0;

    void declare(Options& options);
  };

  /// The mean prediction when all rows get one value of a column: its partial dependence (Friedman,
  /// 2001).
  struct Curve {
    std::string column;
    bool is_date = false;
    /// The values are numbers, or else these categories.
    std::vector<double> numbers{};
    std::vector<std::string> categories{};
    /// For each of `outputs`, at each value.
    std::vector<std::vector<double>> means{};

    void declare(Options& options);
  };

  std::string part;
  std::int64_t rows = 0;
  std::int64_t shuffles = 1;
  std::string metric{};
  /// The most important first.
  std::vector<Effect> effects{};
  /// What the curves are of, such as "probability of yes".
  std::vector<std::string> outputs{};
  /// Those of the most important columns.
  std::vector<Curve> curves{};

  void declare(Options& options);
};

/// How much work is spent on it.
struct ImportanceEffort {
  std::size_t rows = 2000;
  std::size_t shuffles = 5;
  /// The rows that an effect curve is the mean of.
  std::size_t curve_rows = 300;

  /// What a run spends unasked, given its share of the training's work. It has no rows if that
  /// would be too few to tell anything.
  static ImportanceEffort within(double share, const Plan& plan, const Model& model,
                                 std::span<const std::int64_t> steps_taken);
};

/// Importance is the mean over the parts, each on rows that it did not train on if it has any. The
/// curves are those of `model`.
Importance measure_importance(const Model& model, std::span<const HeldOut> parts,
                              const Table& table, const ImportanceEffort& effort);

/// Reads the run's data again. Throws InputError if it is gone or has changed.
Importance importance_of_run(const std::filesystem::path& folder, Log& log);

}  // namespace descent
