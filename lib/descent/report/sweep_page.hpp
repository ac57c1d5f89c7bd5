#pragma once

#include <filesystem>
#include <string>

namespace descent {

/// Whether the folder has a sweep's summary.json.
bool holds_sweep_results(const std::filesystem::path& folder);

/// The HTML page of a sweep, from its summary.json and its trials' metrics.csv.
std::string sweep_page(const std::filesystem::path& folder);

/// Writes that page as the folder's report.html.
void write_sweep_page(const std::filesystem::path& folder);

}  // namespace descent
