#pragma once

#include "descent/run/run_record.hpp"

namespace descent {

/// A sentence for each thing that a run's owner should know: that it diverged or is unfinished,
/// overfits, is still improving, or has dead units.
std::vector<std::string> findings_about(const RunRecord& run);

}  // namespace descent
