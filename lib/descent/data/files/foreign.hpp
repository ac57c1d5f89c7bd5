#pragma once

#include <string>
#include <string_view>

namespace descent {

/// Throws InputError, with the format's name and a way out, if a file starts as one that we know
/// but do not read.
void refuse_foreign(std::string_view start, const std::string& name);

}  // namespace descent
