#pragma once

#include "descent/model/tallies.hpp"
#include "descent/report/text_table.hpp"

namespace descent {

/// A row for each metric, and a column for each of the parts that it was measured on.
TextTable metrics_table(const Metrics& metrics);

TextTable confusion_table(const ConfusionMatrix& confusion,
                          const std::vector<std::string>& classes);

}  // namespace descent
