#include "descent/report/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/text.hpp"

namespace descent {

std::string format_table(const TextTable& table) {
  std::vector<std::vector<std::string>> lines{table.headings};
  lines.insert(lines.end(), table.rows.begin(), table.rows.end());
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  std::vector<std::ptrdiff_t> widths(table.headings.size());
  for (std::vector<std::string>& line : lines) {
    for (std::size_t col = 0; col < widths.size(); ++col) {
      line[col] = printable(line[col]);
      widths[col] = std::max(widths[col], std::ranges::count_if(line[col], starts_character));
    }
  }
  std::string text;
  for (const std::vector<std::string>& line : lines) {
    for (std::size_t col = 0; col < widths.size(); ++col) {
      text += fmt::format("{:<{}}  ", line[col], widths[col]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

Value table_to_value(const TextTable& table) {
  Value rows = Value::list();
  for (const std::vector<std::string>& cells : table.rows) {
    Value row = Value::map();
    for (std::size_t col = 0; col < cells.size(); ++col) {
      row.set(table.headings[col], cells[col]);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace descent
