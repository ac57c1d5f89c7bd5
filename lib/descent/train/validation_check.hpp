#pragma once

#include "descent/train/dataset.hpp"

namespace descent {

/// Reports if the validation rows cannot tell a better model from a worse one by the metrics that
/// choose: if they all weigh nothing, or lack the variety that a metric is defined by.
void check_validation_rows(const Config& config, const Dataset& data, Problems& problems);

}  // namespace descent
