#include "descent/data/labelled_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "descent/core/problems.hpp"
#include "descent/core/text.hpp"

namespace descent {

LabelledRows::LabelledRows(const std::filesystem::path& path, const std::vector<Column>& columns,
                           const CellParser& parser)
    : file_(path), parser_(&parser), places_(columns.size()) {
  Problems problems;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    if (const auto place = file_.find(column.name)) {
      places_[index] = *place;
    } else if (column.kind != ColumnKind::ignored) {
      problems.add(
          {}, file_.path(),
          fmt::format("the column {} of the training file is missing; add it{}", quote(column.name),
                      column.role == Role::input ? ", or list it in data.ignore" : ""));
    }
    if (column.role == Role::target) {
      targets_.push_back(index);
    }
  }
  problems.throw_if_any();
}

bool LabelledRows::next() {
  const auto is_missing = [this](std::size_t target) {
    return cell(target).kind == Cell::Kind::missing;
  };
  while (file_.next()) {
    if (std::ranges::none_of(targets_, is_missing)) {
      return true;
    }
    ++dropped_;
  }
  return false;
}

}  // namespace descent
