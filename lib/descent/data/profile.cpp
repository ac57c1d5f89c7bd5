#include "descent/data/profile.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "descent/data/number.hpp"

namespace descent {
namespace {

class Profiler {
 public:
  Profiler(const CellParser& parser, const TableLayout& layout,
           std::vector<ColumnProfile>& profiles)
      : parser_(&parser), columns_(layout.columns), profiles_(profiles), starts_(profiles.size()) {
    file_.marks.resize(columns_.size());
    file_.date_orders.resize(columns_.size());
  }

  FileProfile read(FileRows& rows, Sharing sharing, Draft* draft) && {
    rows.for_each(*parser_, sharing, [&](const RawRow& row) {
      file_.dropped = rows.dropped();
      for (std::size_t index = 0; index < columns_.size(); ++index) {
        if (rows.places()[index]) {
          add_cell(row, index);
        }
      }
      ++file_.rows;
      if (draft != nullptr) {
        draft->add(row);
      }
    });
    file_.dropped = rows.dropped();
    return std::move(file_);
  }

 private:
  void add_cell(const RawRow& row, std::size_t index) {
    const Column& column = columns_[index];
    Cell cell = row.cell(index, *parser_);
    // A row without a target is dropped before its column's kind is known, so only markers count.
    if (cell.kind == Cell::Kind::filler && column.role == Role::target) {
      cell.kind = Cell::Kind::text;
    }
    if (column.kind == ColumnKind::numeric) {
      file_.marks[index].add_number(row, index, cell, parser_->mark());
    }
    switch (cell.kind) {
      case Cell::Kind::missing:
        ++profiles_[index].missing;
        break;
      case Cell::Kind::number:
        add_number(cell.number, index);
        break;
      case Cell::Kind::filler:
        ++profiles_[index].fillers;
        break;
      case Cell::Kind::text:
        add_text(row, index);
        break;
    }
  }

  void add_number(double number, std::size_t index) {
    ColumnProfile& profile = profiles_[index];
    ++profile.numbers;
    if (std::isinf(number)) {
      return;
    }
    profile.lowest = std::min(profile.lowest, number);
    profile.highest = std::max(profile.highest, number);
    profile.sum += number;
    profile.all_whole = profile.all_whole && number == std::floor(number);
    const double start = number - static_cast<double>(file_.rows + file_.dropped);
    if (file_.rows == 0) {
      starts_[index] = start;
    }
    profile.rises_with_rows = profile.rises_with_rows && start == starts_[index];
    if (columns_[index].role == Role::target &&
        profile.distinct_numbers.size() < ColumnProfile::most_numbers) {
      profile.distinct_numbers.insert(number);
    }
  }

  void add_text(const RawRow& row, std::size_t index) {
    ColumnProfile& profile = profiles_[index];
    if (profile.texts++ == 0) {
      profile.first_text = row.describe(index);
    }
    if (!std::exchange(row.memo(index)->is_counted, true)) {
      profile.distinct_texts.add(row.text(index));
    }
    if (columns_[index].role == Role::target) {
      const bool all_truths = profile.truths + 1 == profile.texts;
      profile.truths += all_truths && parse_truth(row.text(index)) ? 1 : 0;
      return;
    }
    // Trying every cell of a column of categories as a date would slow the pass severalfold.
    constexpr std::size_t patience = 1000;
    if (columns_[index].kind != ColumnKind::categorical &&
        profile.texts < 2 * profile.dates + patience) {
      add_date(row, index);
    }
  }

  void add_date(const RawRow& row, std::size_t index) {
    const DateReadings date = parse_date(row.text(index));
    if (const auto seconds = date.day_first ? date.day_first : date.month_first) {
      ColumnProfile& profile = profiles_[index];
      ++profile.dates;
      profile.has_time = profile.has_time || std::fmod(*seconds, seconds_per_day) != 0;
      file_.date_orders[index].add_date(row, index, date);
    }
  }

  const CellParser* parser_;
  std::span<const Column> columns_;
  std::span<ColumnProfile> profiles_;
  /// Each column's first number, less its row.
  std::vector<double> starts_;
  FileProfile file_;
};

}  // namespace

FileProfile profile_rows(FileRows& rows, const CellParser& parser, const TableLayout& layout,
                         std::vector<ColumnProfile>& profiles, Sharing sharing, Draft* draft) {
  return Profiler(parser, layout, profiles).read(rows, sharing, draft);
}

}  // namespace descent
