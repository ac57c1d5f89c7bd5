#include "descent/data/profile.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>

#include "descent/data/number.hpp"

namespace descent {
namespace {

/// Quicker than std::floor where the processor's baseline has no instruction for that.
bool is_whole(double number) {
  constexpr double without_fractions = 0x1p52;
  return std::abs(number) >= without_fractions ||
         number == static_cast<double>(static_cast<std::int64_t>(number));
}

bool is_finite_number(const RawCell& cell) {
  return cell.kind == Cell::Kind::number && !std::isinf(cell.number);
}

class Profiler {
 public:
  Profiler(const CellParser& parser, const TableLayout& layout,
           std::vector<ColumnProfile>& profiles)
      : parser_(&parser), columns_(layout.columns), profiles_(profiles), starts_(profiles.size()) {
    file_.marks.resize(columns_.size());
    file_.date_orders.resize(columns_.size());
  }

  FileProfile read(FileRows& rows, Sharing sharing, Draft* draft) && {
    rows.for_chunks(*parser_, sharing, [&](RawRows& chunk, std::size_t rows_before) {
      for (std::size_t index = 0; index < columns_.size(); ++index) {
        if (rows.places()[index]) {
          add_column(chunk, index, rows_before);
        }
      }
      file_.rows += chunk.size();
      if (draft != nullptr) {
        draft->add(chunk);
      }
    });
    file_.dropped = rows.dropped();
    return std::move(file_);
  }

 private:
  /// A row without a target is dropped before its column's kind is known, so there only markers
  /// count as missing.
  Cell::Kind kind_in(std::size_t index, Cell::Kind kind) const {
    const bool is_label = kind == Cell::Kind::filler && columns_[index].role == Role::target;
    return is_label ? Cell::Kind::text : kind;
  }

  void add_column(RawRows& chunk, std::size_t index, std::size_t rows_before) {
    const RawColumn& column = chunk.column(index);
    ColumnProfile& profile = profiles_[index];
    const std::size_t gaps = column.count(Cell::Kind::filler);
    const std::size_t labels = columns_[index].role == Role::target ? gaps : 0;
    const std::size_t numbers = column.count(Cell::Kind::number);
    const std::size_t texts = column.count(Cell::Kind::text) + labels;
    if (columns_[index].kind == ColumnKind::numeric) {
      add_marks(chunk, index, numbers, texts);
    }
    if (numbers > 0) {
      add_numbers(chunk, index, rows_before);
    }
    if (texts > 0) {
      add_words(chunk, index);
      question_texts(chunk, index);
    }
    profile.missing += column.count(Cell::Kind::missing);
    profile.fillers += gaps - labels;
    profile.numbers += numbers;
    profile.texts += texts;
  }

  /// Only a cell with a mark can tell anything; the others are just counted.
  void add_marks(RawRows& chunk, std::size_t index, std::size_t numbers, std::size_t texts) {
    Evidence& marks = file_.marks[index];
    const std::span<const RawCell> cells = chunk.column(index).cells;
    const bool may_tell = texts > 0 || !marks.proves(parser_->mark());
    for (std::size_t row = 0; may_tell && row < cells.size(); ++row) {
      if (cells[row].has_mark) {
        const Cell cell{kind_in(index, cells[row].kind), cells[row].number};
        marks.add_number(chunk[row], index, cell, parser_->mark());
        numbers -= cell.kind == Cell::Kind::number ? 1 : 0;
        texts -= cell.kind == Cell::Kind::text ? 1 : 0;
      }
    }
    marks.readable += numbers;
    marks.unreadable += texts;
  }

  void add_numbers(RawRows& chunk, std::size_t index, std::size_t rows_before) {
    ColumnProfile& profile = profiles_[index];
    const std::span<const RawCell> cells = chunk.column(index).cells;
    // Copies, which can stay in registers.
    double lowest = profile.lowest;
    double highest = profile.highest;
    double sum = profile.sum;
    bool all_whole = profile.all_whole;
    for (const RawCell& cell : cells) {
      if (is_finite_number(cell)) {
        lowest = std::min(lowest, cell.number);
        highest = std::max(highest, cell.number);
        sum += cell.number;
        all_whole = all_whole && is_whole(cell.number);
      }
    }
    std::tie(profile.lowest, profile.highest, profile.sum, profile.all_whole) =
        std::tie(lowest, highest, sum, all_whole);
    follow_rise(chunk, index, rows_before);
    for (std::size_t row = 0; columns_[index].role == Role::target && row < cells.size() &&
                              profile.distinct_numbers.size() < ColumnProfile::most_numbers;
         ++row) {
      if (is_finite_number(cells[row])) {
        profile.distinct_numbers.insert(cells[row].number);
      }
    }
  }

  void follow_rise(RawRows& chunk, std::size_t index, std::size_t rows_before) {
    bool& rises = profiles_[index].rises_with_rows;
    const std::span<const RawCell> cells = chunk.column(index).cells;
    for (std::size_t row = 0; rises && row < cells.size(); ++row) {
      if (is_finite_number(cells[row])) {
        const double start =
            cells[row].number - static_cast<double>(rows_before + chunk.place_of(row));
        if (file_.rows + row == 0) {
          starts_[index] = start;
        }
        rises = start == starts_[index];
      }
    }
  }

  void add_words(RawRows& chunk, std::size_t index) {
    ColumnProfile& profile = profiles_[index];
    for (const RawWord& word : chunk.column(index).words) {
      if (kind_in(index, word.cell.kind) != Cell::Kind::text) {
        continue;
      }
      if (profile.first_text.empty()) {
        profile.first_text = chunk[word.first_row].describe(index);
      }
      profile.distinct_texts.add(word.text);
    }
  }

  /// Tries a target's texts as truths, and others as dates, for as long as they may all be such.
  void question_texts(RawRows& chunk, std::size_t index) {
    // Trying every cell of a column of categories as a date would slow the pass severalfold.
    constexpr std::size_t patience = 1000;
    ColumnProfile& profile = profiles_[index];
    const Column& column = columns_[index];
    std::size_t texts = profile.texts;
    for (std::size_t row = 0; row < chunk.size(); ++row) {
      if (kind_in(index, chunk.column(index).cells[row].kind) != Cell::Kind::text) {
        continue;
      }
      ++texts;
      if (column.role == Role::target) {
        if (profile.truths + 1 < texts || !parse_truth(chunk[row].text(index))) {
          return;
        }
        ++profile.truths;
      } else if (column.kind != ColumnKind::categorical && texts < 2 * profile.dates + patience) {
        add_date(chunk[row], index);
      } else {
        return;
      }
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
