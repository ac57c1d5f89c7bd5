#pragma once

#include "descent/run/run_record.hpp"

namespace descent {

/// The HTML page that overlays runs and lists the settings in which they differ.
/// A sweep's trial stands for the mean of its repeats.
std::string comparison_page(std::vector<RunRecord> runs);

}  // namespace descent
