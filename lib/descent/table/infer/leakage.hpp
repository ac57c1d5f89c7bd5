#pragma once

#include <span>

#include "descent/core/log.hpp"
#include "descent/table/schema.hpp"

namespace descent {

/// Marks each input that alone nearly gives a target, such as a copy of it or a column that was
/// filled in afterwards, and warns of it. `cells` are the rows of the training files.
void find_leaking_inputs(Schema& schema, std::span<const float> cells, Log& log);

}  // namespace descent
