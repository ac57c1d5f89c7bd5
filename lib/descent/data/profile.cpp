#include "descent/data/profile.hpp"

#include <algorithm>

namespace descent {
namespace {

void profile_number(double number, Role role, ColumnProfile& profile) {
  ++profile.numbers;
  profile.lowest = std::min(profile.lowest, number);
  profile.highest = std::max(profile.highest, number);
  if (role == Role::target && profile.distinct_numbers.size() < ColumnProfile::most_numbers) {
    profile.distinct_numbers.insert(number);
  }
}

void profile_text(const LabelledRows& rows, std::size_t column, ColumnProfile& profile) {
  if (profile.texts == 0) {
    profile.first_text = rows.text(column);
    profile.first_text_place = rows.where(column);
  }
  ++profile.texts;
  if (profile.distinct_texts.size() < ColumnProfile::most_texts) {
    profile.distinct_texts.insert(TextHash{}(rows.text(column)));
  }
}

void profile_cell(const LabelledRows& rows, std::size_t column, Role role, ColumnProfile& profile) {
  const Cell cell = rows.cell(column);
  switch (cell.kind) {
    case Cell::Kind::missing:
      ++profile.missing;
      break;
    case Cell::Kind::number:
      profile_number(cell.number, role, profile);
      break;
    case Cell::Kind::text:
      profile_text(rows, column, profile);
      break;
  }
}

}  // namespace

std::size_t profile_rows(LabelledRows& rows, const std::vector<Column>& columns,
                         std::vector<ColumnProfile>& profiles) {
  std::size_t count = 0;
  for (; rows.next(); ++count) {
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (columns[index].kind != ColumnKind::ignored) {
        profile_cell(rows, index, columns[index].role, profiles[index]);
      }
    }
  }
  return count;
}

}  // namespace descent
