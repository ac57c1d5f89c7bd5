#include "descent/table/forms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/text.hpp"
#include "descent/io/cells/quantity.hpp"
#include "descent/io/unicode.hpp"
#include "descent/table/text_hash.hpp"

namespace descent {

std::string form_of(std::string_view text) {
  if (std::ranges::all_of(text, is_digit)) {
    // Among dates, a year is another form than a spreadsheet's number of a day.
    std::string digits(text.size(), '#');
    return digits;
  }
  const std::string folded = case_folded(text);
  std::string form;
  for (std::size_t at = 0; at < folded.size(); ++at) {
    const bool follows_digit = at > 0 && is_digit(folded[at - 1]);
    const bool is_mark =
        (folded[at] == '.' || folded[at] == ',') && follows_digit && is_digit(folded[at + 1]);
    if (folded[at] == ' ' && (follows_digit || is_digit(folded[at + 1]))) {
      continue;
    }
    if (!is_digit(folded[at]) && !is_mark) {
      form += folded[at];
    } else if (!form.ends_with('#')) {
      form += '#';
    }
  }
  return form;
}

bool is_to_be_expected(std::string form, const Column& column) {
  constexpr std::size_t many_forms = 10;
  constexpr std::size_t min_length = 3;
  std::erase(form, '#');
  return column.forms.size() >= many_forms ||
         std::ranges::any_of(column.forms, [&](std::string words) {
           std::erase(words, '#');
           return words.size() >= min_length && form.find(words) != std::string::npos;
         });
}

std::string hidden_form(std::string_view form) {
  // A form has no digit unless it is a number, so none can look like this.
  return form.starts_with("0x") ? std::string(form)
                                : fmt::format("0x{:08x}", hash_of_text(form) >> 32U);
}

std::optional<float> sentinel_cell(const Column& column, std::string_view form) {
  const std::optional<double> number = parse_number(form);
  if (!number || column.kind != ColumnKind::numeric) {
    return std::nullopt;
  }
  return static_cast<float>(*number / (column.unit == units::percent ? 100 : 1) - column.offset);
}

FormIndex::FormIndex(const Column& column) {
  for (std::size_t place = 0; place < column.forms.size(); ++place) {
    add(column.forms[place], place);
    if (const std::optional<float> cell = sentinel_cell(column, column.forms[place])) {
      sentinels_.emplace_back(*cell, cell_of_form(place));
    }
  }
}

std::optional<std::size_t> FormIndex::find(const std::string& form) const {
  auto found = places_.find(form);
  found = found != places_.end() ? found : places_.find(hidden_form(form));
  return found != places_.end() ? std::optional(found->second) : std::nullopt;
}

void FormIndex::replace_sentinels(std::span<float> cells, std::size_t stride) const {
  for (const auto& [value, form] : sentinels_) {
    for (std::size_t at = 0; at < cells.size(); at += stride) {
      cells[at] = cells[at] == value ? form : cells[at];
    }
  }
}

}  // namespace descent
