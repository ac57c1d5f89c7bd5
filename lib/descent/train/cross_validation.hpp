#pragma once

#include "descent/train/run.hpp"

namespace descent {

/// What `run` does with a plan that has folds: it runs each in a folder of its own, and leaves
/// their ensemble, its scores and the out-of-fold predictions in `folder`.
Summary cross_validate(Plan plan, const RunOptions& options, const RunFolder& folder, Log& log);

/// The other ranks' part in that. All ranks share each fold in turn.
void follow_folds(Plan plan, const RunOptions& options);

}  // namespace descent
