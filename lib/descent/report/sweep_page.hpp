#pragma once

#include <filesystem>

namespace descent {

/// Draws report.html in a sweep's folder, from its summary.json and its trials' metrics.csv.
void write_sweep_page(const std::filesystem::path& folder);

}  // namespace descent
