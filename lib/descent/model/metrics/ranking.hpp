#pragma once

#include <utility>
#include <vector>

namespace descent {

/// Measures how well a probability ranks true (positive) rows above false (negative) ones.
class Ranking {
 public:
  /// What is predicted at one threshold. Rows count by their weight.
  struct Point {
    /// This lies halfway between a true row's probability and the next lower probability of any
    /// row.
    double threshold = 0;
    double true_positives = 0;
    double false_positives = 0;
    /// The false positives whose probability equals that of that true row.
    double ties = 0;

    double precision() const { return true_positives / (true_positives + false_positives); }
  };

  struct Curve {
    /// There is one point for each distinct probability of a true row, by falling threshold.
    std::vector<Point> points;
    double trues = 0;
    double falses = 0;

    /// The chance that a true row scores above a false one, with a tie counting half. It is NaN
    /// unless there are both true and false rows.
    double roc_auc() const;
    /// The mean, over the true rows, of the precision at their probability. It is NaN if there are
    /// no true rows.
    double average_precision() const;
  };

  void add(bool is_true, double probability, double weight);
  Curve curve();

 private:
  /// Each pair is a probability and its row's weight.
  std::vector<std::pair<float, float>> trues_;
  std::vector<std::pair<float, float>> falses_;
};

}  // namespace descent
