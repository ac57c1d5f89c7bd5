#pragma once

#include <utility>
#include <vector>

namespace descent {

/// How well a probability sorts true rows from false ones.
class Ranking {
 public:
  /// What is predicted at one threshold. Rows count by their weight.
  struct Point {
    /// Halfway between a true row's probability and the next lower one of any row.
    double threshold = 0;
    double true_positives = 0;
    double false_positives = 0;
    /// Those of the false positives that have the very probability of that true row.
    double ties = 0;

    double precision() const { return true_positives / (true_positives + false_positives); }
  };

  struct Curve {
    /// By falling threshold, one for each distinct probability of a true row.
    std::vector<Point> points;
    double trues = 0;
    double falses = 0;

    /// The chance that a true row scores above a false one, a tie counting half. NaN without both.
    double roc_auc() const;
    /// The mean, over the true rows, of the precision at their probability. NaN without any.
    double average_precision() const;
  };

  void add(bool is_true, double probability, double weight);
  Curve curve();

 private:
  /// Each a probability and its row's weight.
  std::vector<std::pair<float, float>> trues_;
  std::vector<std::pair<float, float>> falses_;
};

}  // namespace descent
