#pragma once

#include "descent/nn/loss.hpp"

// With several outputs, all but cross-entropy take the mean over them, as PyTorch does.
namespace descent::loss {

/// Stands for the task's usual loss until the task is known.
struct Auto {
  static constexpr std::string_view type = "auto";

  void declare(Options&) {}
  static void evaluate(const LossRows& rows);
};

/// -sum(q * log(softmax(z))), where q puts `label_smoothing` evenly on all classes and the rest on
/// the true one.
struct CrossEntropy {
  static constexpr std::string_view type = "cross_entropy";
  double label_smoothing = 0;

  void declare(Options& options);
  void evaluate(const LossRows& rows) const;
};

/// -y * log(sigmoid(z)) - (1 - y) * log(1 - sigmoid(z)).
struct BinaryCrossEntropy {
  static constexpr std::string_view type = "binary_cross_entropy";

  void declare(Options&) {}
  static void evaluate(const LossRows& rows);
};

/// (z - y)^2.
struct Squared {
  static constexpr std::string_view type = "squared";

  void declare(Options&) {}
  static void evaluate(const LossRows& rows);
};

/// |z - y|.
struct Absolute {
  static constexpr std::string_view type = "absolute";

  void declare(Options&) {}
  static void evaluate(const LossRows& rows);
};

/// e^2 / 2 while the error e is within delta, and delta * (|e| - delta / 2) beyond.
struct Huber {
  static constexpr std::string_view type = "huber";
  double delta = 1;

  void declare(Options& options);
  void evaluate(const LossRows& rows) const;
};

}  // namespace descent::loss
