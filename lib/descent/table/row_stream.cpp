#include "descent/table/row_stream.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "descent/core/text.hpp"
#include "descent/io/unicode.hpp"
#include "descent/table/sources.hpp"

namespace descent {
namespace {

/// It has just the inputs, or those with the targets and the weights.
Schema schema_for_reading(Schema schema, const StreamOptions& options) {
  schema.apply(options.cells);
  schema.format = current_format;
  for (Column& column : schema.columns) {
    if (column.is_also_input && !options.with_targets) {
      column.role = Role::input;
    }
    const bool scores = column.role == Role::target || column.role == Role::weight;
    if (column.role != Role::input && !(options.with_targets && scores)) {
      column.kind = ColumnKind::ignored;
    }
  }
  schema.assign_slots();
  return schema;
}

/// Converts the chunk into the cells, and has the table show those.
UnknownCells convert_into(Table& table, const std::shared_ptr<std::vector<float>>& cells,
                          const Converter& converter, ParsedChunk& chunk, const Dialect& dialect) {
  cells->resize(chunk.rows() * table.row(0).size());
  table.set_rows({cells, cells->data()}, chunk.rows());
  UnknownCells unknown = converter.convert(chunk, dialect, *cells);
  for (const Column* column : table.select(Role::input, ColumnKind::text)) {
    std::vector<std::string>& texts = table.unknown_texts(*column);
    texts.clear();
    for (const DictionaryEntry& entry : chunk.column(column - table.columns().data()).dictionary) {
      texts.push_back(composed(entry.text));
    }
  }
  return unknown;
}

std::vector<std::size_t> carried_places(const TableFile& file,
                                        const std::vector<std::string>& names) {
  std::vector<std::size_t> places;
  for (const std::string& name : names) {
    const auto place = NameIndex(file.names()).find(name);
    if (!place) {
      throw InputError(fmt::format("{} has no column {}; {}", file.layout().name, quote(name),
                                   suggest(name, file.names())));
    }
    places.push_back(*place);
  }
  return places;
}

/// The cells of the rows, in the order of the schema's columns. Null for a column that is not read.
std::vector<const Cell*> cells_by_column(const std::vector<NamedRow>& rows, const Schema& schema) {
  std::vector<const Cell*> cells;
  std::vector<const Cell*> by_place;
  std::vector<std::string> names;
  ColumnPlaces places;
  for (const NamedRow& row : rows) {
    if (cells.empty() || !std::ranges::equal(row, names, {}, &NamedRow::value_type::first)) {
      names.clear();
      std::ranges::transform(row, std::back_inserter(names), &NamedRow::value_type::first);
      places = match_columns(schema, names, fmt::format("row {}", &row - rows.data() + 1));
    }
    by_place.clear();
    std::ranges::transform(row, std::back_inserter(by_place),
                           [](const auto& entry) { return &entry.second; });
    for (const std::optional<std::size_t>& place : places) {
      cells.push_back(place ? by_place[*place] : nullptr);
    }
  }
  return cells;
}

/// A column that has numbers and no text is stored as numbers, as in a Parquet file. Beside a text,
/// a number is spelt out.
Chunk chunk_of(const std::vector<NamedRow>& rows, const Schema& schema) {
  const std::vector<const Cell*> cells = cells_by_column(rows, schema);
  Chunk chunk{schema.columns.size(), std::vector(schema.columns.size(), CellType::untyped)};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    CellType& type = chunk.types[i % chunk.width];
    type = cells[i] != nullptr && cells[i]->number ? CellType::real : type;
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    CellType& type = chunk.types[i % chunk.width];
    type = cells[i] != nullptr && !cells[i]->text.empty() ? CellType::untyped : type;
  }
  chunk.texts.resize(cells.size());
  chunk.numbers.resize(cells.size(), NAN);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] == nullptr || !cells[i]->number) {
      chunk.texts[i] = cells[i] != nullptr ? std::string_view(cells[i]->text) : "";
    } else if (const double number = *cells[i]->number; chunk.stores_numbers(i % chunk.width)) {
      chunk.numbers[i] = number;
    } else if (!std::isnan(number)) {
      std::string& spelt = chunk.copies.emplace_back(format_number(number));
      std::ranges::replace(spelt, '.', schema.decimal == Decimal::comma ? ',' : '.');
      chunk.texts[i] = spelt;
    }
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    chunk.lines.push_back({row + 1});
  }
  return chunk;
}

}  // namespace

RowStream::RowStream(const Schema& schema, StreamOptions options, Log& log)
    : options_(std::move(options)), log_(&log) {
  options_.read.spells_periods = schema.layout.spells_periods;
  use_schema(schema_for_reading(schema, options_));
}

void RowStream::use_schema(Schema schema) {
  converter_ = std::make_unique<const Converter>(std::move(schema));
  drift_.emplace(converter_->schema());
  const Table empty(converter_->schema());
  lanes_.clear();
  while (lanes_.size() < options_.parallelism.threads) {
    lanes_.push_back({empty, *drift_});
  }
}

void RowStream::adapt_to_first(const TableFile& file) {
  const NameIndex names(file.names());
  const auto has = [&](const std::string& name) { return names.find(name).has_value(); };
  if (const std::vector<std::string>& targets = converter_->schema().targets;
      options_.may_lack_targets && std::ranges::none_of(targets, has)) {
    file.warn(
        fmt::format("it has no column {}, so there is nothing to score", quote(targets.front())));
    use_schema(schema_for_reading(converter_->schema(), {}));
  }
  options_.carry = expand_names(options_.carry, file.names());
  if (const Column* id = converter_->schema().id();
      id != nullptr && has(id->name) && !NameIndex(options_.carry).find(id->name)) {
    options_.carry.insert(options_.carry.begin(), id->name);
  }
}

void RowStream::read(const std::vector<TableSource>& sources, const std::vector<Stage>& stages) {
  Expected expected = converter_->schema().expected();
  expected.keeps_all_records = !options_.with_targets;
  for_each_file(sources, *log_, [&](const TableSource& source) {
    TableFile file(source, {options_.read, expected, *log_}, Passes::one);
    read_file(file, stages);
  });
  report();
}

void RowStream::read_file(TableFile& file, const std::vector<Stage>& later) {
  if (!std::exchange(has_read_, true)) {
    adapt_to_first(file);
  }
  const Dialect dialect = dialect_of(file, converter_->schema());
  const std::vector<std::size_t> carried = carried_places(file, options_.carry);
  std::ranges::for_each(carried, [&](std::size_t place) { file.ask_to_copy(place); });
  const auto convert = [&](ParsedChunk& chunk, std::size_t index) {
    Lane& lane = lanes_[index];
    lane.unknown = convert_into(lane.table, lane.cells, *converter_, chunk, dialect);
    lane.drift.add(*lane.cells);
    lane.carried.resize(chunk.rows() * carried.size());
    for (std::size_t cell = 0; cell < lane.carried.size(); ++cell) {
      const std::size_t place = carried[cell % carried.size()];
      const std::string_view text = chunk.source().text(cell / carried.size(), place);
      const bool is_null = text.empty() && chunk.source().type_of(place) == CellType::untyped;
      lane.carried[cell] = is_null ? std::string_view() : text;
    }
  };
  const auto count = [&](ParsedChunk& chunk, std::size_t index) {
    Lane& lane = lanes_[index];
    lane.rows_before = std::exchange(rows_, rows_ + chunk.rows());
    dropped_ += chunk.dropped();
    unknown_ += lane.unknown;
    drift_->take(lane.drift);
    lane.drifts = !options_.allow_drift && !drift_->faults().empty();
  };
  std::vector<ChunkStage> stages{{Stage::Order::at_once, convert}, {Stage::Order::in_turn, count}};
  for (const Stage& stage : later) {
    stages.push_back({stage.order, [&](ParsedChunk&, std::size_t index) { stage.work(index); }});
  }
  // A network needs many rows at once to be quick, so wide rows get longer chunks.
  constexpr std::size_t usual_columns = 100;
  Parallelism parallelism = options_.parallelism;
  parallelism.chunk_bytes *= std::clamp<std::size_t>(file.names().size() / usual_columns, 1, 8);
  // A cell takes at least its separator's byte, and mostly more.
  parallelism.chunk_bytes =
      std::min(parallelism.chunk_bytes, 2 * file.names().size() * options_.max_chunk_rows);
  for_chunks(file, converter_->schema(), dialect.decimal, parallelism, stages);
}

void RowStream::report() const {
  if (dropped_ > 0) {
    log_->warn(
        fmt::format("dropped {} of {} rows, which have no target", dropped_, rows_ + dropped_));
  }
  report_unknown_cells(unknown_, converter_->schema(), rows_, "", *log_);
  std::ranges::for_each(drift_->outliers(false),
                        [&](const std::string& outlier) { log_->warn(outlier); });
  constexpr std::size_t max_shown = 10;
  std::vector<std::string> faults = drift_->faults();
  faults.resize(std::min(faults.size(), max_shown));
  Problems problems;
  for (const std::string& fault : faults) {
    options_.allow_drift
        ? log_->warn(fault)
        : problems.add({}, {}, fault + "; fix the column, or pass --allow-drift to go on");
  }
  problems.throw_if_any();
}

RowReader::RowReader(const Schema& schema)
    : converter_(schema_for_reading(schema, {})), table_(converter_.schema()) {}

void RowReader::read(const std::vector<NamedRow>& rows, Log& log) {
  const Schema& inputs = converter_.schema();
  ColumnPlaces places(inputs.columns.size());
  std::iota(places.begin(), places.end(), 0);
  const auto where = [&](std::size_t place, RowLines lines) {
    return fmt::format("row {}: column {}", lines.line, quote(inputs.columns[place].name));
  };
  const Chunk cells = chunk_of(rows, inputs);
  const Dialect dialect =
      dialect_of({inputs, Decimal::point, cells, places}, inputs, {.is_whole = true});
  ParsedChunk chunk(inputs, dialect.decimal, cells, places, where);
  chunk.parse();
  report_unknown_cells(convert_into(table_, cells_, converter_, chunk, dialect), inputs,
                       rows.size(), "", log);
  drift_.reset();
  drift_.add(*cells_);
  std::ranges::for_each(drift_.outliers(true),
                        [&](const std::string& outlier) { log.warn(outlier); });
}

}  // namespace descent
