#include "descent/data/row_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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
  const auto add_words = [&](const std::vector<std::string>& words) {
    expected.known_words.insert(expected.known_words.end(), words.begin(), words.end());
  };
  add_words(layout.reading.missing);
  for (const Column& column : layout.columns) {
    add_words(column.categories);
  }
  return expected;
}

/// A network needs many rows at once to be quick, so wide rows get longer chunks.
std::size_t chunk_bytes_for(const TableFile& file, Sharing sharing) {
  constexpr std::size_t usual_columns = 100;
  return sharing.chunk_bytes * std::clamp<std::size_t>(file.names().size() / usual_columns, 1, 8);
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
        converter_(closed_converter(layout_)),
        chunk_bytes_(chunk_bytes_for(file_, options.sharing)),
        carried_count_(options.carry.size()) {
    rows_.carry(carried_places(file_, options.carry));
    witness_sample();
    judge_.decide();
    while (lanes_.size() < options.sharing.threads) {
      lanes_.push_back({rows_.make_chunk(judge_.spelling().parser), ModelRows(layout_)});
    }
  }

  bool next() {
    Lane& lane = lanes_.front();
    lane.rows.reset(0);
    while (lane.rows.table().rows() == 0 && rows_.fetch(lane.chunk, chunk_bytes_)) {
      rows_.parse(lane.chunk);
      convert(lane);
    }
    return lane.rows.table().rows() > 0;
  }

  void for_chunks(const std::vector<Stage>& later) {
    std::vector<Stage> stages{
        {Stage::Order::at_once, [&](std::size_t lane) { rows_.parse(lanes_[lane].chunk); }},
        {Stage::Order::in_turn, [&](std::size_t lane) { convert(lanes_[lane]); }}};
    stages.insert(stages.end(), later.begin(), later.end());
    run_pipeline(
        lanes_.size(),
        [&](std::size_t lane) { return rows_.fetch(lanes_[lane].chunk, chunk_bytes_); }, stages);
  }

  const Table& table(std::size_t lane) const { return lanes_[lane].rows.table(); }
  std::size_t rows_before(std::size_t lane) const { return lanes_[lane].rows_before; }
  std::string_view carried(std::size_t row, std::size_t item, std::size_t lane) const {
    return lanes_[lane].chunk.carried[lanes_[lane].kept[row] * carried_count_ + item];
  }
  std::size_t dropped() const { return rows_.dropped(); }

  void report(Log& log) const {
    if (rows_.empty_rows() > 0) {
      log.warn(
          fmt::format("{}: skipped {} of its rows, in which every cell is empty; to have such a "
                      "row read, write NA in a cell",
                      file_.path(), rows_.empty_rows()));
    }
    if (dropped() > 0) {
      log.warn(fmt::format("{}: dropped {} of {} rows, which have no target", file_.path(),
                           dropped(), total_ + dropped()));
    }
    for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
      if (const auto& [count, first] = converter_.unseen(index); count > 0) {
        log.warn(fmt::format(
            "column {}: {} of {} rows hold an unseen category, such as {}; it sets no input",
            quote(layout_.columns[index].name), count, total_, quote(first)));
      }
    }
  }

 private:
  struct Lane {
    FileRows::Chunk chunk;
    ModelRows rows;
    /// For each of the rows, its place in the chunk.
    std::vector<std::size_t> kept = {};
    std::size_t rows_before = 0;
  };

  void witness_sample() {
    RawRows raw(layout_, judge_.spelling().parser, [&](RowLines lines, std::size_t column) {
      return fmt::format("{}: row {}: column {}", file_.path(), lines.line,
                         quote(layout_.columns[column].name));
    });
    std::size_t line = 0;
    for (const std::vector<std::string>& cells : file_.format().sample) {
      raw.clear();
      raw.add_row({++line});
      for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
        const std::size_t place = rows_.places()[index].value_or(cells.size());
        raw.set_text(index, place < cells.size() ? cells[place] : std::string_view());
      }
      raw.classify();
      judge_.witness(raw[0]);
    }
  }

  void convert(Lane& lane) {
    lane.rows.reset(lane.chunk.rows.size());
    lane.kept.clear();
    rows_.visit(lane.chunk, judge_.spelling().parser, [&](const RawRow& row) {
      judge_.revisit(row);
      converter_.convert(row, judge_.spelling(), lane.rows.add());
      lane.kept.push_back(row.index());
    });
    lane.rows.finish();
    lane.rows_before = std::exchange(total_, total_ + lane.kept.size());
  }

  TableLayout layout_;
  TableFile file_;
  FileRows rows_;
  SpellingJudge judge_;
  Converter converter_;
  std::size_t chunk_bytes_;
  std::size_t carried_count_;
  std::vector<Lane> lanes_;
  std::size_t total_ = 0;
};

RowStream::RowStream(std::span<const Encoder> encoders, const TableSource& source,
                     const StreamOptions& options, Log& log)
    : pass_(std::make_unique<Pass>(encoders, source, options, log)) {}
RowStream::~RowStream() = default;

bool RowStream::next() { return pass_->next(); }
void RowStream::for_chunks(const std::vector<Stage>& stages) { pass_->for_chunks(stages); }
const Table& RowStream::table(std::size_t lane) const { return pass_->table(lane); }
std::size_t RowStream::rows_before(std::size_t lane) const { return pass_->rows_before(lane); }
std::string_view RowStream::carried(std::size_t row, std::size_t item, std::size_t lane) const {
  return pass_->carried(row, item, lane);
}
std::size_t RowStream::dropped() const { return pass_->dropped(); }
void RowStream::report(Log& log) const { pass_->report(log); }

Table table_of_rows(std::span<const Encoder> encoders, const std::vector<NamedRow>& rows) {
  TableLayout layout = layout_for(encoders, false);
  MemoryLog unheard;
  SpellingJudge judge(layout, {.for_model = true}, {}, unheard);
  RawRows raw(layout, judge.spelling().parser, [&](RowLines lines, std::size_t column) {
    return fmt::format("row {}: column {}", lines.line, quote(layout.columns[column].name));
  });
  for (const NamedRow& row : rows) {
    std::vector<std::string> names;
    for (const auto& cell : row) {
      names.push_back(cell.first);
    }
    const std::size_t line = raw.size() + 1;
    const ColumnPlaces places = match_columns(layout, names, fmt::format("row {}", line));
    raw.add_row({line});
    for (std::size_t index = 0; index < places.size(); ++index) {
      raw.set_text(index, row.at(names[*places[index]]));
    }
  }
  raw.classify();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    judge.witness(raw[row]);
  }
  judge.decide();
  Converter converter = closed_converter(layout);
  ModelRows table(layout);
  table.reset(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    converter.convert(raw[row], judge.spelling(), table.add());
  }
  table.finish();
  return table.table();
}

}  // namespace descent
