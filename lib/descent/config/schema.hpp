#pragma once

#include <string>
#include <vector>

#include "descent/core/value.hpp"

namespace descent {

/// The JSON Schema (draft 7) of a config file. `declared` is a codec's schema of the stacked
/// settings; this adds what one file may hold besides: `extends`, `preset`, resets, words in any
/// letter case, sections whose `type` stands in another file, and other tools' optimizers.
Value file_schema(const Value& declared, const std::vector<std::string>& presets);

}  // namespace descent
