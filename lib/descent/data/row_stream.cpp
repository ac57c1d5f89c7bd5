#include "descent/data/row_stream.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/file_rows.hpp"
#include "descent/data/model_rows.hpp"
#include "descent/data/spelling_judge.hpp"

namespace descent {
namespace {

/// The training file's other options describe that file alone, but this one cannot be guessed.
ReadOptions with_unusual_separator(ReadOptions options, const Reading& reading) {
  if (!options.given_separator() && reading.separator.find_first_not_of(",;\t| ") == 0) {
    options.separator = reading.separator;
  }
  return options;
}

TableLayout stream_layout(std::span<const Encoder> encoders, const StreamOptions& options) {
  TableLayout layout = layout_for(encoders, options.with_targets);
  Reading& reading = layout.reading;
  reading.missing.insert(reading.missing.end(), options.missing.begin(), options.missing.end());
  for (const auto& [before, after] : options.rename.everywhere) {
    reading.rename.everywhere[before] = after;
  }
  for (const auto& [name, pairs] : options.rename.columns) {
    const auto place = NameIndex(reading.names).find(name);
    if (!place) {
      throw InputError(fmt::format("data.rename: the model knows no column {}; {}", quote(name),
                                   suggest(name, reading.names)));
    }
    for (const auto& [before, after] : pairs) {
      reading.rename.columns[reading.names[*place]][before] = after;
    }
  }
  return layout;
}

ExpectedColumns expected_columns(const TableLayout& layout, const Encoder& encoder) {
  ExpectedColumns expected{layout.reading.names, layout.reading.has_header, encoder.target_names(),
                           encoder.classes()};
  for (const Column& column : layout.columns) {
    expected.categories.insert(expected.categories.end(), column.categories.begin(),
                               column.categories.end());
  }
  return expected;
}

std::size_t chunk_rows_for(const TableLayout& layout) {
  constexpr std::size_t most_cells = 1U << 20U;
  return std::clamp<std::size_t>(most_cells / layout.width(), 1, 4096);
}

std::vector<std::size_t> carried_places(const TableFile& file,
                                        const std::vector<std::string>& names) {
  const NameIndex index(file.names());
  std::vector<std::size_t> places;
  for (const std::string& name : names) {
    const auto place = index.find(name);
    if (!place) {
      throw InputError(fmt::format("{} has no column {} to carry; {}", file.path(), quote(name),
                                   suggest(name, file.names())));
    }
    places.push_back(*place);
  }
  return places;
}

}  // namespace

class RowStream::Pass {
 public:
  Pass(std::span<const Encoder> encoders, const TableSource& source, const StreamOptions& options,
       Log& log)
      : layout_(stream_layout(encoders, options)),
        file_(source, with_unusual_separator(options.read, layout_.reading), log,
              expected_columns(layout_, encoders.front())),
        rows_(file_, layout_),
        judge_(layout_,
               {file_.format().separator,
                file_.format().kind == FileKind::csv ? options.decimal : Decimal::point, true},
               options.date_order, log),
        chunk_(layout_, chunk_rows_for(layout_)),
        carried_places_(carried_places(file_, options.carry)) {
    witness_sample();
    judge_.decide();
  }

  bool next() {
    chunk_.clear();
    carried_.clear();
    while (!ended_ && !chunk_.full()) {
      ended_ = !rows_.next(judge_.spelling().parser);
      if (!ended_) {
        add_row();
      }
    }
    return table().rows() > 0;
  }

  const Table& table() const { return chunk_.table(); }
  std::string_view carried(std::size_t row, std::size_t item) const {
    return carried_[row * carried_places_.size() + item];
  }
  std::size_t dropped() const { return rows_.dropped(); }

  void report(Log& log) const {
    if (file_.empty_rows() > 0) {
      log.warn(
          fmt::format("{}: skipped {} of its rows, in which every cell is empty; to have such a "
                      "row read, write NA in a cell",
                      file_.path(), file_.empty_rows()));
    }
    if (dropped() > 0) {
      log.warn(fmt::format("{}: dropped {} of {} rows, which have no target", file_.path(),
                           dropped(), total_ + dropped()));
    }
    for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
      if (const auto& [count, first] = chunk_.converter().unseen(index); count > 0) {
        log.warn(fmt::format(
            "column {}: {} of {} rows hold an unseen category, such as {}; it sets no input",
            quote(layout_.columns[index].name), count, total_, quote(first)));
      }
    }
  }

 private:
  void witness_sample() {
    const TextRows& sample = file_.format().sample;
    std::size_t line = 0;
    RawRow row(layout_.columns, layout_.reading.rename, [&](std::size_t column) {
      return fmt::format("{}: row {}: column {}", file_.path(), line + 1,
                         quote(layout_.columns[column].name));
    });
    for (; line < sample.size(); ++line) {
      for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
        const std::size_t place = rows_.places()[index].value_or(sample[line].size());
        row.set_text(index, place < sample[line].size() ? sample[line][place] : std::string_view());
      }
      judge_.witness(row);
    }
  }

  void add_row() {
    judge_.revisit(rows_.row());
    chunk_.add(rows_.row(), judge_.spelling());
    for (const std::size_t place : carried_places_) {
      carried_.emplace_back(file_.cell(place));
    }
    ++total_;
  }

  TableLayout layout_;
  TableFile file_;
  FileRows rows_;
  SpellingJudge judge_;
  ModelRows chunk_;
  std::vector<std::size_t> carried_places_;
  std::vector<std::string> carried_;
  std::size_t total_ = 0;
  bool ended_ = false;
};

RowStream::RowStream(std::span<const Encoder> encoders, const TableSource& source,
                     const StreamOptions& options, Log& log)
    : pass_(std::make_unique<Pass>(encoders, source, options, log)) {}
RowStream::~RowStream() = default;

bool RowStream::next() { return pass_->next(); }
const Table& RowStream::table() const { return pass_->table(); }
std::string_view RowStream::carried(std::size_t row, std::size_t item) const {
  return pass_->carried(row, item);
}
std::size_t RowStream::dropped() const { return pass_->dropped(); }
void RowStream::report(Log& log) const { pass_->report(log); }

Table table_of_rows(std::span<const Encoder> encoders, const std::vector<NamedRow>& rows) {
  TableLayout layout = layout_for(encoders, false);
  std::size_t line = 0;
  RawRow row(layout.columns, layout.reading.rename, [&](std::size_t column) {
    return fmt::format("row {}: column {}", line + 1, quote(layout.columns[column].name));
  });
  const auto for_each_row = [&](const auto& visit) {
    for (line = 0; line < rows.size(); ++line) {
      std::vector<std::string> names;
      for (const auto& cell : rows[line]) {
        names.push_back(cell.first);
      }
      const ColumnPlaces places = match_columns(layout, names, fmt::format("row {}", line + 1));
      for (std::size_t index = 0; index < places.size(); ++index) {
        row.set_text(index, rows[line].at(names[*places[index]]));
      }
      visit();
    }
  };
  MemoryLog unheard;
  SpellingJudge judge(layout, {.for_model = true}, {}, unheard);
  for_each_row([&] { judge.witness(row); });
  judge.decide();
  ModelRows table(layout, rows.size());
  for_each_row([&] { table.add(row, judge.spelling()); });
  return table.table();
}

}  // namespace descent
