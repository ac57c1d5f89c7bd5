#pragma once

#include <span>

#include "descent/core/log.hpp"
#include "descent/table/schema.hpp"

namespace descent {

/// Gives each column its range and its note, from the training files' rows. Warns of categories
/// that look alike.
void summarize_columns(Schema& schema, std::span<const float> cells, Log& log);

}  // namespace descent
