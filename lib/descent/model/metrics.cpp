#include "descent/model/metrics.hpp"

#include <algorithm>
#include <cmath>

namespace descent {

std::vector<std::string> metric_names(Task task) {
  if (task == Task::automatic) {
    return {"loss", "accuracy", "rmse"};
  }
  return {"loss", task == Task::regression ? "rmse" : "accuracy"};
}

bool higher_is_better(std::string_view metric) { return metric.ends_with("accuracy"); }

void Scorer::add(ConstMatrix outputs, const Batch& batch) {
  for (std::size_t row = 0; row < outputs.rows; ++row) {
    ++rows_;
    if (encoder_.task() == Task::classification) {
      const auto chosen = std::ranges::max_element(outputs.row(row)) - outputs.row(row).begin();
      correct_ += static_cast<float>(chosen) == batch.targets(row, 0) ? 1 : 0;
      continue;
    }
    for (std::size_t col = 0; col < outputs.cols; ++col) {
      const double error =
          (outputs(row, col) - batch.targets(row, col)) * encoder_.target_scale(col);
      squared_error_ += error * error / static_cast<double>(outputs.cols);
    }
  }
}

Metrics Scorer::result() const {
  if (encoder_.task() == Task::classification) {
    return {{"accuracy", correct_ / rows_}};
  }
  return {{"rmse", std::sqrt(squared_error_ / rows_)}};
}

}  // namespace descent
