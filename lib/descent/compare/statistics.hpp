#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace descent {

enum class Verdict : std::uint8_t { best, tied, worse };
std::vector<std::string> choice_names(Verdict);

/// The scores of one setting. Those at the same place are of the same rows for all settings.
struct Scores {
  std::size_t group = 0;
  /// One for each repeat.
  std::vector<double> repeats;
  /// One for each fold of each repeat. Without folds, it equals `repeats`.
  std::vector<double> folds;
};

/// How the scores came about.
struct Design {
  bool higher_is_better = false;
  /// How many different sets of held-out rows the folds' scores are of.
  std::size_t held_out_sets = 1;
  /// The rows of one such set for each training row.
  double held_out_ratio = 0;
  /// The largest step in which a score may move. It follows from the rows of a set.
  double max_step = 1;
};

struct Estimate {
  /// The index of the group's setting with the best mean.
  std::size_t best = 0;
  /// What choosing among the group's settings achieves, on repeats that had no part in the choice.
  double mean = std::numeric_limits<double>::quiet_NaN();
  /// A 95% confidence interval; NaN with only one score.
  double low = mean;
  double high = mean;
  Verdict verdict = Verdict::worse;
};

/// An estimate for each of the groups; one without settings is `worse`. A group is also `worse` if
/// each of its settings loses a paired test against a setting of another group. If all groups are
/// equally good, the chance that any is called worse is at most 5%.
std::vector<Estimate> estimate_groups(const std::vector<Scores>& settings, std::size_t groups,
                                      const Design& design);

/// The value that Student's t exceeds with this chance, which is below a half.
double student_quantile(double tail, double degrees_of_freedom);

}  // namespace descent
