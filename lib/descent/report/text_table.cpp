#include "descent/report/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "descent/core/text.hpp"

namespace descent {

namespace {

bool starts_character(unsigned char byte) { return (byte & 0xC0U) != 0x80U; }

/// The headings and then the rows.
std::vector<std::vector<std::string>> printable_lines(const TextTable& table) {
  std::vector<std::vector<std::string>> lines{table.headings};
  lines.insert(lines.end(), table.rows.begin(), table.rows.end());
  for (std::vector<std::string>& line : lines) {
    std::ranges::transform(line, line.begin(), printable);
  }
  return lines;
}

std::vector<std::size_t> column_widths(const TextTable& table) {
  std::vector<std::size_t> widths(table.headings.size());
  for (const std::vector<std::string>& line : printable_lines(table)) {
    for (std::size_t col = 0; col < widths.size(); ++col) {
      widths[col] =
          std::max<std::size_t>(widths[col], std::ranges::count_if(line[col], starts_character));
    }
  }
  return widths;
}

std::size_t table_width(const std::vector<std::size_t>& widths) {
  return std::accumulate(widths.begin(), widths.end(), 2 * widths.size() - 2);
}

}  // namespace

std::string shortened(std::string_view text, std::size_t width) {
  std::string cell = printable(text);
  if (std::cmp_greater(std::ranges::count_if(cell, starts_character), width)) {
    std::size_t characters = 0;
    const auto is_beyond = [&](char byte) {
      return starts_character(byte) && ++characters == width;
    };
    cell.replace(std::ranges::find_if(cell, is_beyond), cell.end(), "…");
  }
  return cell;
}

TextTable narrowed(TextTable table, std::size_t width, const std::vector<std::string>& expendable) {
  for (const std::string& glob : expendable) {
    const auto col =
        std::ranges::find_if(table.headings,
                             [&](const auto& name) { return glob_matches(glob, name); }) -
        table.headings.begin();
    if (col < std::ssize(table.headings) && table_width(column_widths(table)) > width) {
      table.headings.erase(table.headings.begin() + col);
      std::ranges::for_each(table.rows, [&](auto& row) { row.erase(row.begin() + col); });
    }
  }
  // Numbers stay whole.
  constexpr std::size_t narrowest = 12;
  std::vector<std::size_t> widths = column_widths(table);
  while (table_width(widths) > width && std::ranges::max(widths) > narrowest) {
    --*std::ranges::max_element(widths);
  }
  for (std::size_t col = 0; col < widths.size(); ++col) {
    table.headings[col] = shortened(table.headings[col], widths[col]);
    std::ranges::for_each(table.rows,
                          [&](auto& row) { row[col] = shortened(row[col], widths[col]); });
  }
  return table;
}

std::string markdown_table(const TextTable& table) {
  std::string text;
  for (const std::vector<std::string>& line : printable_lines(table)) {
    const bool is_heading = text.empty();
    for (const std::string& cell : line) {
      text += "| ";
      for (const char letter : cell) {
        text.append(
            std::string_view("\\`*[]<>|~&$@").find(letter) != std::string_view::npos ? 1 : 0,
            '\\') += letter;
      }
      text += ' ';
    }
    text += is_heading
                ? fmt::format("|\n|{}|\n", join(std::vector<std::string>(line.size(), "---"), "|"))
                : "|\n";
  }
  return text;
}

std::string format_table(const TextTable& table) {
  const std::vector<std::size_t> widths = column_widths(table);
  std::string text;
  for (const std::vector<std::string>& line : printable_lines(table)) {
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
