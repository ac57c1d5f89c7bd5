#pragma once

#include "descent/calibrate/held_out.hpp"
#include "descent/fit/plan.hpp"
#include "descent/formats/files.hpp"

namespace descent {

/// A line for each row of a cross-validation, in the table's order, predicted by the fold that did
/// not train on it: `row`, any ID, `fold`, the targets, and the columns that `predict` writes.
void save_out_of_fold(const std::filesystem::path& file, const Table& table,
                      std::span<const HeldOut> folds, Sync sync);

}  // namespace descent
