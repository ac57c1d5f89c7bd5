#pragma once

#include <string>
#include <string_view>

namespace descent {

/// Safe as the content or a quoted attribute of an XML or HTML element. Control characters and
/// bytes that are no UTF-8, which XML cannot hold, become the replacement character.
std::string escape_markup(std::string_view text);

}  // namespace descent
