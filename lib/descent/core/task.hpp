#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace descent {

/// What a model predicts: one of several classes, numbers, or a set of labels.
enum class Task : std::uint8_t { automatic, classification, regression, multilabel };

inline std::vector<std::string> choice_names(Task) {
  return {"auto", "classification", "regression", "multilabel"};
}

}  // namespace descent
