#pragma once

#include <string>
#include <string_view>

#include "descent/core/value.hpp"

namespace descent {

/// Throws InputError for text that is no JSON.
Value parse_json(std::string_view text);

/// Writes JSON on one line. A non-finite number becomes null.
std::string to_json(const Value& value);

/// Indented for people, with a final line break.
std::string to_pretty_json(const Value& value);

}  // namespace descent
