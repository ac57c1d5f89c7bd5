#include "descent/model/prediction_csv.hpp"

#include <cmath>

#include "descent/core/text.hpp"
#include "descent/model/decode.hpp"

namespace descent {

std::vector<std::string> output_names(const Encoder& encoder) {
  return encoder.task() == Task::classification ? encoder.classes() : encoder.target_names();
}

std::string predicted_label(Task task, const std::vector<std::string>& names,
                            std::span<const double> decoded) {
  if (task == Task::classification) {
    return names[likeliest(decoded)];
  }
  std::vector<std::string> labels;
  for (std::size_t i = 0; task == Task::multilabel && i < names.size(); ++i) {
    if (is_predicted(decoded[i])) {
      labels.push_back(names[i]);
    }
  }
  return join(labels, "|");
}

PredictionColumns::PredictionColumns(const Encoder& encoder)
    : encoder_(encoder), names_(output_names(encoder)) {}

std::vector<std::string> PredictionColumns::headings() const {
  const bool is_regression = encoder_.task() == Task::regression;
  std::vector<std::string> all;
  if (!is_regression || names_.size() == 1) {
    all.emplace_back("prediction");
  }
  for (const std::string& name : names_) {
    if (!is_regression || names_.size() > 1) {
      all.push_back((is_regression ? "prediction_" : "probability_") + name);
    }
  }
  return all;
}

void PredictionColumns::write_headings(CsvWriter& csv) const {
  for (const std::string& heading : headings()) {
    csv.text(heading);
  }
}

void PredictionColumns::write_cells(std::span<const double> decoded, CsvWriter& csv) const {
  const Task task = encoder_.task();
  if (task != Task::regression) {
    csv.text(predicted_label(task, names_, decoded));
  }
  for (std::size_t i = 0; i < decoded.size(); ++i) {
    // A float has all the digits that the network gave, unless the target's mean dwarfs its spread.
    if (task == Task::regression && std::abs(decoded[i]) > 100 * encoder_.target_scale(i)) {
      csv.number(decoded[i]);
    } else {
      csv.number(static_cast<float>(decoded[i]));
    }
  }
}

}  // namespace descent
