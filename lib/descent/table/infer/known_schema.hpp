#pragma once

#include "descent/core/log.hpp"
#include "descent/table/schema.hpp"

// Reading a training file as a trained model reads it, to go on training that model.
namespace descent {

/// The known schema, with the targets and other roles that are requested. Throws InputError if the
/// request has another use for one of its inputs.
Schema with_known_inputs(const Schema& requested, const Schema& known, const CellOptions& options,
                         Log& log);

/// Undoes what inference found out about the known columns.
void restore_known_columns(Schema& inferred, const Schema& requested);

/// Gives the known columns the range that they had before too.
void widen_ranges(Schema& summarized, const Schema& requested);

}  // namespace descent
