#include "descent/table/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/io/sniff/sample.hpp"
#include "descent/table/cache/cache.hpp"
#include "descent/table/drift.hpp"
#include "descent/table/infer/column_notes.hpp"
#include "descent/table/infer/first_pass.hpp"
#include "descent/table/infer/infer.hpp"
#include "descent/table/infer/known_schema.hpp"
#include "descent/table/infer/leakage.hpp"
#include "descent/table/infer/odd_cells.hpp"
#include "descent/table/infer/request.hpp"
#include "descent/table/infer/task.hpp"
#include "descent/table/sources.hpp"

namespace descent {
namespace {

/// One file of several may well have no rows, but not all. Of the `dropped` ones, `weightless` have
/// a target.
void check_row_count(const std::string& path, std::size_t rows, std::size_t dropped,
                     std::size_t weightless, bool needs_rows, Log& log) {
  if (rows == 0) {
    const std::string fault =
        fmt::format("{}: {}", path,
                    dropped == 0     ? "the file has a header but no rows"
                    : weightless > 0 ? "every training row has a weight of zero; check data.weight"
                                     : "no row has a target; check data.target");
    needs_rows ? throw InputError(fault) : log.warn(fault);
    return;
  }
  if (dropped > weightless) {
    log.warn(fmt::format("{}: dropped {} of {} rows, which have no target", path,
                         dropped - weightless, rows + dropped));
  }
  if (weightless > 0) {
    log.info(fmt::format("{}: left out {} of {} rows, which have a weight of 0", path, weightless,
                         rows + dropped));
  }
}

/// A glob for training easily takes in the test file beside it.
void check_files_differ(const DataSources& sources, const Value& config, Problems& problems) {
  for (const auto& [part, key] :
       {std::pair(&sources.validation, "data.validation"), {&sources.test, "data.test"}}) {
    for (const TableSource& held_out : *part) {
      const auto is_same = [&](const TableSource& source) {
        std::error_code ignored;
        return std::filesystem::equivalent(source.path, held_out.path, ignored);
      };
      if (std::ranges::any_of(sources.train, is_same)) {
        problems.add(origin_of(config, key), key,
                     held_out.path.string() +
                         " is also in data.train, so its scores would flatter the model; take it "
                         "out of one of the two, or hold out a fraction such as 0.2");
      }
    }
  }
}

void log_dialect(const Schema& schema, const std::vector<TrainingFile>& files, Log& log) {
  for (const TrainingFile& file : files) {
    const std::string name = file.file->layout().name;
    const Decimal mark = file.dialect->decimal;
    if (file.mark_is_guessed && mark != Decimal::automatic) {
      log.warn(
          fmt::format("{}: its numbers read with either decimal mark; taking the {} as the mark "
                      "(data.decimal overrides this)",
                      name, name_of(mark)));
    } else if (mark == Decimal::comma && !schema.decimal_is_given) {
      log.info(name + " has decimal commas (data.decimal overrides this)");
    }
  }
  for (const Column& column : schema.columns) {
    if (column.date.order != DateOrder::automatic && !column.date.order_is_given) {
      log.info(fmt::format("column {}: dates are {} (data.date_order overrides this)",
                           quote(column.name), name_of(column.date.order)));
    }
    if (column.na_is_category && std::ranges::count(column.categories, "NA") > 0) {
      log.warn(
          fmt::format("column {}: NA is read as a code like its others; if it marks a missing "
                      "cell, add it to data.missing",
                      quote(column.name)));
    }
  }
}

/// In prediction a row of units or totals is a record, so its words must read as missing cells.
void add_annotations_as_markers(Schema& schema, const TableFile& file) {
  for (const std::vector<std::string>& row : file.layout().delimited.annotations) {
    for (std::size_t index = 0; index < std::min(row.size(), schema.columns.size()); ++index) {
      Column& column = schema.columns[index];
      if (column.is_input() && !column.has_categories() && looks_like_word(row[index])) {
        column.missing.push_back(row[index]);
      }
    }
  }
}

/// Whether each row has exactly one of its labels.
bool is_one_hot(const Schema& schema, std::span<const float> cells) {
  const std::size_t width = schema.width();
  bool holds = schema.task == Task::multilabel && schema.format == current_format;
  for (std::size_t first = 0; holds && first < cells.size(); first += width) {
    const std::span<const float> labels = cells.subspan(first, width).last(schema.targets.size());
    holds = std::reduce(labels.begin(), labels.end()) == 1;
  }
  return holds;
}

class Loader {
 public:
  Loader(const DataOptions& options, const Value& config, Log& log, Parallelism parallelism,
         CellStore& cells)
      : log_(&log), parallelism_(parallelism), cells_(&cells) {
    // The chunks take turns at being counted and converted, so more threads would only wait.
    parallelism_.threads = std::min<std::size_t>(parallelism.threads, 4);
    Problems problems;
    sources_ = find_sources(options, config, problems);
    if (sources_.train.empty() && problems.count() == 0) {
      problems.add(origin_of(config, "data.train"), "data.train", "name a file to train on");
    }
    if (options.format == current_format) {
      check_files_differ(sources_, config, problems);
    }
    Expected expected = expected_of_first(options);
    for_each_file(sources_.train, log, [&](const TableSource& source) {
      files_.push_back({std::make_unique<TableFile>(source, Sniffing{options.read, expected, log},
                                                    Passes::many)});
      if (files_.size() == 1) {
        options_ = with_file_names(options, *files_.front().file, config, problems);
        problems.throw_if_any();
        requested_ = requested_schema(options_, *files_.front().file);
        if (options.known) {
          requested_ = with_known_inputs(requested_, *options.known, options_.cells, log);
        }
        requested_.format = options.format;
        requested_.drops_weightless_rows = options.format == current_format;
        expected = expected_after(*files_.front().file, requested_);
      }
    });
    problems.throw_if_any();
  }

  Schema read_training_files(RowCounts& counts, RowLabels& labels) {
    FirstPass pass = complete_first_pass();
    for (const TrainingFile& file : files_) {
      counts.train += file.rows;
      check_row_count(file.file->layout().name, file.rows, file.dropped, file.weightless,
                      counts.train == 0 && &file == &files_.back(), *log_);
    }
    Schema schema =
        infer_schema(with_dialects(requested_, files_), pass.statistics, options_.time, *log_);
    pass.statistics = {};
    labels = std::move(pass.labels);
    std::unique_ptr<Converter> rows = std::move(pass.first_guess);
    if (options_.known) {
      restore_known_columns(schema, requested_);
      rows.reset();
    }
    if (!rows || !rows->schema().converts_like(schema)) {
      rows = convert_again(schema, counts.train);
    }
    for (std::size_t index = 0; index < schema.columns.size(); ++index) {
      take_categories(schema, index, *rows);
    }
    if (options_.task == Task::automatic && !options_.known &&
        is_one_hot(schema, cells_->cells())) {
      schema.task = Task::classification;
      log_->info(
          "each row has just one of those labels, so they are the classes of a classification "
          "(data.task overrides this)");
    }
    take_forms(schema, *rows, counts.train, *log_);
    log_dialect(schema, files_, *log_);
    find_sentinels(schema, requested_, cells_->cells(), *log_);
    summarize_columns(schema, cells_->cells(), *log_);
    find_leaking_inputs(schema, cells_->cells(), *log_);
    widen_ranges(schema, requested_);
    return schema;
  }

  /// Their new categories are added, so that the table tells them apart, but not their classes.
  Schema read_held_out_files(Schema schema, RowCounts& counts) {
    schema.drops_weightless_rows = false;
    Converter rows(std::move(schema));
    counts.validation = read_held_out(sources_.validation, "data.validation", rows);
    counts.test = read_held_out(sources_.test, "data.test", rows);
    schema = rows.schema();
    if (!options_.known) {
      add_annotations_as_markers(schema, *files_.front().file);
    }
    return schema;
  }

 private:
  FirstPass complete_first_pass() {
    const auto read_all = [&] {
      return read_first_pass(files_, requested_, options_.time, parallelism_, *cells_);
    };
    FirstPass pass = read_all();
    // Rows whose class is NA were dropped before the other classes were known.
    const auto target = std::ranges::find(requested_.columns, Role::target, &Column::role);
    target->na_is_category =
        requested_.rules == InferenceRules::full &&
        holds_region_codes(pass.statistics[target - requested_.columns.begin()]);
    const auto has_dropped = [](const TrainingFile& file) {
      return file.dropped > file.weightless;
    };
    target->na_is_category = target->na_is_category && std::ranges::any_of(files_, has_dropped);
    const bool has_new_markers = mark_fillers_of_targets(requested_, pass.statistics);
    return pass.is_valid && !target->na_is_category && !has_new_markers ? std::move(pass)
                                                                        : read_all();
  }

  std::unique_ptr<Converter> convert_again(const Schema& schema, std::size_t count) {
    cells_->clear();
    cells_->reserve(count * schema.width());
    auto rows = std::make_unique<Converter>(schema);
    for (const TrainingFile& file : files_) {
      const std::size_t end = cells_->cells().size() + file.rows * schema.width();
      const auto add = [&](ParsedChunk& chunk, std::size_t) {
        rows->learn_and_convert(chunk, *file.dialect, *cells_);
      };
      for_chunks(*file.file, schema, file.dialect->decimal, parallelism_,
                 {{Stage::Order::in_turn, add}});
      if (cells_->cells().size() != end) {
        throw InputError(file.file->layout().name +
                         ": the file changed while it was read; run again once it is complete");
      }
    }
    return rows;
  }

  void take_categories(Schema& schema, std::size_t index, const Converter& rows) {
    Column& column = schema.columns[index];
    column.categories = rows.schema().columns[index].categories;
    constexpr std::size_t few = 20;
    column.has_few_categories =
        column.is_input() && column.kind == ColumnKind::categorical &&
        column.categories.size() <= few &&
        5 * column.categories.size() <= cells_->cells().size() / rows.width();
    if (column.categories.empty()) {
      return;
    }
    const bool is_declared = requested_.columns[index].kind == ColumnKind::categorical;
    // A model's categories keep their spelling.
    std::vector<std::size_t> counts(rows.counts(index).begin(), rows.counts(index).end());
    std::fill_n(counts.begin(), requested_.columns[index].categories.size(), SIZE_MAX);
    const std::vector<std::size_t> places = merge_spellings(column, counts, schema, is_declared);
    if (const std::size_t merged = places.size() - column.categories.size(); merged > 0) {
      log_->info(
          fmt::format("column {}: {} read as {} of the same category", quote(column.name),
                      merged == 1 ? "one spelling is" : fmt::format("{} spellings are", merged),
                      merged == 1 ? "another" : "others"));
      const std::span<float> cells = cells_->cells();
      for (std::size_t at = column.slot; at < cells.size(); at += rows.width()) {
        cells[at] = std::isnan(cells[at])
                        ? cells[at]
                        : static_cast<float>(places[static_cast<std::size_t>(cells[at])]);
      }
    }
    if (column.role == Role::target && column.categories.size() == 1) {
      throw InputError(fmt::format(
          "{}: the target {} has only one class, {}; check data.target, or add rows of another",
          files_.front().file->layout().name, quote(column.name),
          quote(column.categories.front())));
    }
  }

  std::size_t read_held_out(const std::vector<TableSource>& sources, const std::string& key,
                            Converter& rows) {
    std::size_t total = 0;
    UnknownCells unknown;
    for_each_file(sources, *log_, [&](const TableSource& source) {
      TableFile file(source, {options_.read, rows.schema().expected(), *log_}, Passes::many);
      const Dialect dialect = dialect_of(file, rows.schema());
      std::size_t count = 0;
      std::size_t dropped = 0;
      const auto add = [&](ParsedChunk& chunk, std::size_t) {
        unknown += rows.learn_and_convert(chunk, dialect, *cells_, RowsOf::held_out_file);
        count += chunk.rows();
        dropped += chunk.dropped();
      };
      for_chunks(file, rows.schema(), dialect.decimal, parallelism_,
                 {{Stage::Order::in_turn, add}});
      total += count;
      check_row_count(file.layout().name, count, dropped, 0,
                      total == 0 && &source == &sources.back(), *log_);
    });
    if (total == 0 && !sources.empty()) {
      throw InputError(key + ": its files have no rows");
    }
    report_unknown_cells(unknown, rows.schema(), total, key + ": ", *log_);
    return total;
  }

  Log* log_;
  Parallelism parallelism_;
  CellStore* cells_;
  DataSources sources_;
  DataOptions options_;
  Schema requested_;
  std::vector<TrainingFile> files_;
};

}  // namespace

Table read_table(const DataOptions& options, const Value& config, Log& log, Parallelism parallelism,
                 const std::shared_ptr<CellStore>& cells) {
  DataOptions own = options;
  own.read.spells_periods =
      options.known ? options.known->layout.spells_periods : options.format == current_format;
  Loader loader(own, config, log, parallelism, *cells);
  RowCounts counts;
  RowLabels labels;
  Schema schema = loader.read_held_out_files(loader.read_training_files(counts, labels), counts);
  if (constexpr auto limit = std::numeric_limits<std::uint32_t>::max(); counts.total() > limit) {
    throw InputError(
        fmt::format("the files have more than {} rows; use fewer", format_count(limit)));
  }
  cells->reserve(cells->cells().size());
  return Table(std::move(schema), counts, {cells, cells->cells().data()}, std::move(labels));
}

Table load_table(const DataOptions& options, const Value& config, Log& log,
                 Parallelism parallelism) {
  validate(options, "data");
  Table table = options.cache.enabled
                    ? load_through_cache(options, config, log, parallelism)
                    : read_table(options, config, log, parallelism, std::make_shared<CellStore>());
  table.set_threads(parallelism.threads);
  return table;
}

}  // namespace descent
