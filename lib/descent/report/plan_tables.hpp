#pragma once

#include "descent/fit/plan.hpp"
#include "descent/report/text_table.hpp"

namespace descent {

/// Each column, as it was understood.
TextTable column_table(const Table& table);

/// Each parameter, how it is updated, and which `params` entries say so.
TextTable parameter_table(const NetworkJob& plan);

}  // namespace descent
