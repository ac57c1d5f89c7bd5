#pragma once

#include <string>
#include <vector>

#include "descent/core/value.hpp"

namespace descent {

struct TextTable {
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows{};
};

/// Aligned columns for a terminal. Control characters in cells are shown as escapes.
std::string format_table(const TextTable& table);

/// Printable, and of at most `width` characters. An ellipsis shows a cut.
std::string shortened(std::string_view text, std::size_t width);

/// Makes the formatted table at most `width` wide. It drops the `expendable` columns in their
/// order, as far as that is needed, and then shortens the widest cells. Those headings may be
/// globs.
TextTable narrowed(TextTable table, std::size_t width, const std::vector<std::string>& expendable);

/// As GitHub and GitLab render it.
std::string markdown_table(const TextTable& table);

/// A list of maps by heading, for JSON.
Value table_to_value(const TextTable& table);

}  // namespace descent
