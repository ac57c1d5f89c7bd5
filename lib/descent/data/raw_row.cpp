#include "descent/data/raw_row.hpp"

#include <fmt/core.h>

#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/unicode.hpp"

namespace descent {
namespace {

std::string_view without_blanks(std::string_view text) {
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) {
    return text;
  }
  constexpr std::string_view no_break_space = "\u00A0";
  text = trim(text);
  while (text.starts_with(no_break_space)) {
    text = trim(text.substr(no_break_space.size()));
  }
  while (text.ends_with(no_break_space)) {
    text = trim(text.substr(0, text.size() - no_break_space.size()));
  }
  return text;
}

void report_absent(const std::vector<std::string>& absent, const std::vector<std::string>& spare,
                   const std::string& origin) {
  constexpr std::size_t most_shown = 10;
  Problems problems;
  for (std::size_t item = 0; item < absent.size() && item < most_shown; ++item) {
    problems.add(
        {}, origin,
        fmt::format("the column {} of the training file is missing; {}", quote(absent[item]),
                    spare.empty() ? "add it" : suggest(absent[item], spare)));
  }
  if (absent.size() > most_shown) {
    problems.add({}, origin, fmt::format("{} more are missing", absent.size() - most_shown));
  }
  problems.throw_if_any();
}

}  // namespace

RawRow::RawRow(const std::vector<Column>& columns, const Renames& renames, Where where)
    : cells_(columns.size()), where_(std::move(where)) {
  for (const Column& column : columns) {
    auto& pairs = renames_.emplace_back();
    for (const auto& [before, after] : renames.of(column.name)) {
      for (const std::string& spelling : {before, composed(before), decomposed(before)}) {
        pairs.emplace(spelling, after);
      }
    }
  }
}

void RawRow::set_text(std::size_t column, std::string_view text) {
  text = without_blanks(text);
  if (has_renames(column)) {
    if (const auto found = renames_[column].find(text); found != renames_[column].end()) {
      text = found->second;
    }
  }
  cells_[column].text = text;
}

std::string RawRow::describe(std::size_t column) const {
  const RawCell& raw = cells_[column];
  return fmt::format("{}: {}", where_(column),
                     raw.number ? format_number(*raw.number) : quote(raw.text));
}

void RawRow::refuse(std::size_t column, std::string_view fault) const {
  throw InputError(fmt::format("{} {}", describe(column), fault));
}

ColumnPlaces match_columns(const TableLayout& layout, const std::vector<std::string>& names,
                           const std::string& origin) {
  const NameIndex offered(names);
  const NameIndex trained(layout.reading.names);
  ColumnPlaces places;
  std::vector<std::string> absent;
  for (const Column& column : layout.columns) {
    auto place = column.kind == ColumnKind::ignored ? std::nullopt : offered.find(column.name);
    // Where training had both `a` and `A`, neither stands in for the other.
    if (place && names[*place] != column.name && trained.has_exactly(names[*place])) {
      place.reset();
    }
    const bool is_needed = column.role == Role::input || column.role == Role::target;
    if (!place && is_needed && column.kind != ColumnKind::ignored) {
      absent.push_back(column.name);
    }
    places.push_back(place);
  }
  if (!absent.empty()) {
    std::vector<std::string> spare = names;
    std::erase_if(spare, [&](const std::string& name) { return trained.find(name).has_value(); });
    report_absent(absent, spare, origin);
  }
  return places;
}

}  // namespace descent
