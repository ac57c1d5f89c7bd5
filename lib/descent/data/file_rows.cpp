#include "descent/data/file_rows.hpp"

#include <algorithm>

namespace descent {

FileRows::FileRows(TableFile& file, const TableLayout& layout)
    : file_(&file),
      places_(match_columns(layout, file.names(), file.path())),
      row_(layout.columns, layout.reading.rename,
           [&file, places = places_](std::size_t column) { return file.where(*places[column]); }) {
  for (std::size_t index = 0; index < places_.size(); ++index) {
    if (!places_[index]) {
      continue;
    }
    const Column& column = layout.columns[index];
    const Link link{index, *places_[index]};
    const bool as_number = file.holds_numbers(link.place) && column.kind == ColumnKind::numeric &&
                           !row_.has_renames(index);
    (as_number ? numbers_ : texts_).push_back(link);
    if (column.role == Role::target) {
      targets_.push_back(link);
    } else if (column.role == Role::weight) {
      weights_.push_back(link);
    }
  }
}

bool FileRows::has_targets(const CellParser& parser) const {
  return std::ranges::none_of(targets_, [&](const Link& link) {
    return row_.cell(link.column, parser).kind == Cell::Kind::missing;
  });
}

bool FileRows::next(const CellParser& parser) {
  for (; file_->next(); ++dropped_) {
    for (const auto [column, place] : texts_) {
      row_.set_text(column, file_->cell(place));
    }
    for (const auto [column, place] : numbers_) {
      row_.set_number(column, file_->number(place));
    }
    if (!has_targets(parser)) {
      continue;
    }
    for (const Link& link : weights_) {
      if (row_.cell(link.column, parser).kind == Cell::Kind::missing) {
        row_.refuse(link.column, "is no weight; give each row a number of 0 or more");
      }
    }
    return true;
  }
  return false;
}

}  // namespace descent
