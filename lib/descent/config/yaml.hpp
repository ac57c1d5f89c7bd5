#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "descent/core/problems.hpp"
#include "descent/core/value.hpp"

namespace descent {

/// Reads one YAML document; an empty one is null. Aliases become copies and `<<` merges.
/// A fault that leaves the rest readable, such as a repeated key, goes to `problems`; any other
/// throws InputError. Messages name the source and the line.
Value parse_yaml(std::string_view text, std::shared_ptr<const Source> source, Problems& problems);

/// Text for people that `parse_yaml` reads back as an equal value.
std::string to_yaml(const Value& value);

}  // namespace descent
