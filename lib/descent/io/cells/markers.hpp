#pragma once

#include <span>
#include <string_view>

namespace descent {

/// The texts that mark a missing cell in any column.
std::span<const std::string_view> usual_markers();
bool is_usual_marker(std::string_view text);

/// A filler, such as `-` or `None`, is a missing cell among numbers or dates, but a category among
/// texts.
bool is_filler(std::string_view text);

}  // namespace descent
