#pragma once

#include <string>

#include "descent/core/value.hpp"

namespace descent::detail {

/// What a scalar without quotes means: null, a boolean, a decimal number, or else text.
Value plain_scalar(const std::string& spelling);

}  // namespace descent::detail
