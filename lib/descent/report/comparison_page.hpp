#pragma once

#include "descent/run/run_record.hpp"

namespace descent {

/// The HTML page that overlays runs and lists the settings in which they differ.
std::string comparison_page(const std::vector<RunRecord>& runs);

}  // namespace descent
