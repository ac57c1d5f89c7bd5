#pragma once

#include "descent/formats/files.hpp"
#include "descent/train/plan.hpp"

namespace descent {

/// A line for each row of a cross-validation, in the table's order, predicted by the fold that did
/// not train on it: `row`, any ID, `fold`, the targets, and the columns that `predict` writes.
void save_out_of_fold(const std::filesystem::path& file, const Plan& plan, const Model& ensemble,
                      Sync sync);

}  // namespace descent
