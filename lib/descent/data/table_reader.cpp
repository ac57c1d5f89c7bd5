#include "descent/data/table_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/data/column_plan.hpp"
#include "descent/data/column_request.hpp"
#include "descent/data/unicode.hpp"

namespace descent {
namespace {

std::string column_note(const Column& column, const ColumnProfile& profile) {
  std::string note;
  std::size_t missing = profile.missing + profile.fillers;
  if (column.kind == ColumnKind::date) {
    note = column.has_time ? "dates with times" : "dates";
  } else if (column.kind == ColumnKind::numeric) {
    note = profile.truths > 0 ? "true or false"
                              : fmt::format("{:g} to {:g}", profile.lowest, profile.highest);
  } else if (column.role == Role::group) {
    note = "groups";
  } else {
    note = fmt::format("{} {}", column.categories.size(),
                       column.role == Role::target ? "classes" : "categories");
    missing = profile.missing;
  }
  if (missing > 0) {
    note += fmt::format(", {} missing", format_count(static_cast<double>(missing)));
  }
  return note;
}

void warn_of_lookalikes(const Column& column, Log& log) {
  std::map<std::string, std::string_view> by_gist;
  for (const std::string& category : column.categories) {
    std::string gist = case_folded(category);
    if (gist.ends_with('.')) {
      gist.pop_back();
    }
    if (const auto [known, fresh] = by_gist.emplace(gist, category); !fresh) {
      log.warn(fmt::format("column {}: {} and {} count as different; data.rename can join them",
                           quote(column.name), quote(known->second), quote(category)));
      return;
    }
  }
}

/// Codes such as `250.1` and `250.10` only look like numbers, which data.categorical says.
bool has_numeric_target(const TableLayout& layout, const std::vector<ColumnProfile>& profiles,
                        const DataOptions& options) {
  const auto target = std::ranges::find(layout.columns, Role::target, &Column::role);
  return profiles[target - layout.columns.begin()].texts == 0 &&
         std::ranges::count(options.categorical, target->name) == 0;
}

void check_row_count(const std::filesystem::path& path, const FileProfile& seen, bool needs_rows,
                     Log& log) {
  if (seen.rows == 0) {
    const std::string fault =
        fmt::format("{}: {}", path.string(),
                    seen.dropped == 0 ? "the file has a header but no rows"
                                      : "no row has a target; check data.target");
    if (needs_rows) {
      throw InputError(fault);
    }
    log.warn(fault);
  } else if (seen.dropped > 0) {
    log.warn(fmt::format("{}: dropped {} of {} rows, which have no target", path.string(),
                         seen.dropped, seen.rows + seen.dropped));
  }
}

/// A glob for training easily takes in the test file beside it.
void warn_of_shared_files(const DataSources& sources, Log& log) {
  for (const auto* part : {&sources.validation, &sources.test}) {
    for (const TableSource& held_out : *part) {
      const auto is_same = [&](const TableSource& source) {
        std::error_code ignored;
        return std::filesystem::equivalent(source.path, held_out.path, ignored);
      };
      if (std::ranges::any_of(sources.train, is_same)) {
        log.warn(held_out.path.string() +
                 " is also in data.train, so its scores will flatter the model");
      }
    }
  }
}

}  // namespace

TableReader::TableReader(const DataOptions& options, const Value& config, Log& log, Sharing sharing,
                         CellStore* store)
    : log_(&log), sharing_(sharing), store_(store) {
  Problems problems;
  const DataSources sources = find_sources(options, config, problems);
  FileFormat first;
  if (!sources.train.empty()) {
    first = sniff_first(sources.train.front(), options, log);
    options_ = with_file_names(options, first, config, problems);
  } else if (problems.count() == 0) {
    problems.add(origin_of(config, "data.train"), "data.train", "name a file to train on");
  }
  problems.throw_if_any();
  warn_of_shared_files(sources, log);
  layout_ = requested_layout(options_, first, log);
  expected_ = expected_after(first, options_);
  profiles_.resize(layout_.columns.size());

  RowCounts& counts = layout_.file_rows;
  counts.train = survey(std::move(first), profiles_, sources.train.size() == 1);
  survey_later(std::span(sources.train).subspan(1), profiles_, counts.train);
  training_files_ = files_.size();
  plan_columns(layout_, profiles_, options_, log);

  std::vector<ColumnProfile> unused(profiles_.size());
  survey_later(sources.validation, unused, counts.validation);
  survey_later(sources.test, unused, counts.test);
  if (constexpr auto most = std::numeric_limits<std::uint32_t>::max(); rows() > most) {
    throw InputError(
        fmt::format("the files have more than {} rows; use fewer", format_count(most)));
  }
  settle_date_orders();
  settle_draft();
}

void TableReader::survey_later(std::span<const TableSource> sources,
                               std::vector<ColumnProfile>& profiles, std::size_t& rows) {
  for (const TableSource& source : sources) {
    // One file of several may well be empty, but not all.
    const bool needs_rows = rows == 0 && &source == &sources.back();
    rows += survey(sniff(source, options_.read, *log_, expected_), profiles, needs_rows);
  }
}

FileProfile TableReader::profile(const FileFormat& format, Decimal mark,
                                 std::vector<ColumnProfile>& profiles) {
  TableFile file(format);
  FileRows rows(file, layout_);
  // Other files store numbers, which lack the text that a category needs.
  const bool drafts = store_ != nullptr && files_.empty() && file.pieces() != nullptr;
  if (drafts) {
    store_->clear();
    std::optional<Conversion> guess = guess_conversion(format, mark);
    draft_ = guess ? std::make_unique<Draft>(std::move(*guess), *store_) : nullptr;
  }
  return profile_rows(rows, CellParser(options_.missing, mark), layout_, profiles, sharing_,
                      drafts ? draft_.get() : nullptr);
}

std::optional<Conversion> TableReader::guess_conversion(FileFormat format, Decimal mark) const {
  constexpr std::size_t most_cells = 200'000;
  format.most_rows = std::clamp<std::size_t>(most_cells / layout_.columns.size(), 1, 1000);
  TableLayout layout = layout_;
  layout.reading.date_order = options_.date_order;
  std::vector<ColumnProfile> profiles(layout.columns.size());
  try {
    TableFile file(format);
    FileRows rows(file, layout);
    FileProfile seen = profile_rows(rows, CellParser(options_.missing, mark), layout, profiles, {});
    MemoryLog unheard;
    plan_columns(layout, profiles, options_, unheard);
    return Conversion{layout,
                      spelling_of(file_of(std::move(format), std::move(seen), mark), layout),
                      has_numeric_target(layout, profiles, options_)};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void TableReader::settle_draft() {
  if (!draft_) {
    return;
  }
  const Conversion truth{layout_, spelling_of(files_.front(), layout_),
                         has_numeric_target(layout_, profiles_, options_)};
  if (auto drafted = std::move(*draft_).confirm(truth)) {
    for (std::size_t index = 0; index < drafted->size(); ++index) {
      layout_.columns[index].categories = std::move((*drafted)[index].categories);
    }
    stored_files_ = 1;
  }
  draft_.reset();
}

std::size_t TableReader::survey(FileFormat format, std::vector<ColumnProfile>& profiles,
                                bool needs_rows) {
  format.sample = {};
  const bool is_text = format.kind == FileKind::csv;
  const Decimal given = is_text ? options_.decimal : Decimal::point;
  // The pass assumes a point unless told otherwise, and is repeated if the evidence says comma.
  std::vector<ColumnProfile> before = profiles;
  FileProfile seen = profile(format, given, profiles);
  const Decimal mark =
      decide_decimal(seen.marks, {format.separator, given}, layout_.reading, *log_);
  if (mark == Decimal::comma && given != mark) {
    profiles = std::move(before);
    seen = profile(format, mark, profiles);
  }
  check_row_count(format.source.path, seen, needs_rows, *log_);
  if (layout_.reading.decimal == Decimal::automatic) {
    layout_.reading.decimal = mark;
  }
  return files_.emplace_back(file_of(std::move(format), std::move(seen), mark)).rows;
}

TableReader::File TableReader::file_of(FileFormat format, FileProfile seen, Decimal mark) {
  File file{std::move(format), seen.rows, mark, {}};
  for (std::size_t column = 0; column < seen.date_orders.size(); ++column) {
    if (seen.date_orders[column].readable > 0) {
      file.dates.emplace(column, std::move(seen.date_orders[column]));
    }
  }
  return file;
}

/// A column's order is the given one, or else the first that a file proves.
void TableReader::settle_date_orders() {
  for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
    const Column& column = layout_.columns[index];
    if (column.kind != ColumnKind::date) {
      continue;
    }
    DateOrder order = options_.date_order.of(column.name);
    for (const File& file : files_) {
      if (order != DateOrder::automatic || !file.dates.contains(index)) {
        continue;
      }
      order = proven_order(file.dates.at(index));
      if (order != DateOrder::automatic) {
        log_->info(
            fmt::format("column {}: dates have the {} first (data.date_order overrides this)",
                        quote(column.name), first_part(order)));
      }
    }
    layout_.reading.date_order.columns[column.name] = order;
  }
}

FileSpelling TableReader::spelling_of(const File& file, const TableLayout& layout) const {
  FileSpelling spelling{CellParser(options_.missing, file.decimal),
                        std::vector<DateOrder>(layout.columns.size())};
  for (const auto& [index, evidence] : file.dates) {
    const Column& column = layout.columns[index];
    if (column.kind == ColumnKind::date) {
      const bool given = options_.date_order.of(column.name) != DateOrder::automatic;
      const DateOrder own = given ? DateOrder::automatic : proven_order(evidence);
      spelling.date_orders[index] =
          own == DateOrder::automatic ? layout.reading.date_order.of(column.name) : own;
    }
  }
  return spelling;
}

TableLayout TableReader::read(const TakeRows& take) && {
  Converter converter(layout_, has_numeric_target(layout_, profiles_, options_));
  for (const File& file : std::span(files_).first(training_files_).subspan(stored_files_)) {
    convert(file, converter, take);
  }
  finish_training_files();
  converter.close_classes();
  for (const File& file : std::span(files_).subspan(training_files_)) {
    convert(file, converter, take);
  }
  return std::move(layout_);
}

void TableReader::convert(const File& file, Converter& converter, const TakeRows& take) const {
  const std::size_t row_cells = width();
  std::vector<float> cells;
  const FileSpelling spelling = spelling_of(file, layout_);
  TableFile table_file(file.format);
  FileRows rows(table_file, layout_);
  const auto changed = [&] {
    return InputError(table_file.path() +
                      ": the file changed while it was read; run again once it is complete");
  };
  std::size_t done = 0;
  rows.for_chunks(spelling.parser, sharing_, [&](RawRows& chunk, std::size_t) {
    done += chunk.size();
    if (done > file.rows) {
      throw changed();
    }
    cells.resize(chunk.size() * row_cells);
    converter.convert(chunk, spelling, cells);
    take(cells);
  });
  if (done < file.rows) {
    throw changed();
  }
}

void TableReader::finish_training_files() {
  for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
    Column& column = layout_.columns[index];
    if (column.role == Role::target && column.categories.size() == 1) {
      throw InputError(fmt::format(
          "{}: the target {} has only one class, {}; check data.target, or add rows of another",
          files_.front().format.source.path.string(), quote(column.name),
          quote(column.categories.front())));
    }
    if (column.kind != ColumnKind::ignored) {
      column.note = column_note(column, profiles_[index]);
      warn_of_lookalikes(column, *log_);
    }
  }
}

}  // namespace descent
