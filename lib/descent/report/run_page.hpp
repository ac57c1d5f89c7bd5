#pragma once

#include <optional>

#include "descent/report/importance.hpp"
#include "descent/run/run_record.hpp"

namespace descent {

/// The HTML page of one run.
std::string run_page(const RunRecord& run,
                     const std::optional<Importance>& importance = std::nullopt);

}  // namespace descent
