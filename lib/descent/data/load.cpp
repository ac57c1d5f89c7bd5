#include "descent/data/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/machine.hpp"
#include "descent/core/text.hpp"
#include "descent/data/convert.hpp"
#include "descent/data/plan.hpp"
#include "descent/data/profile.hpp"
#include "descent/data/request.hpp"

namespace descent {
namespace {

/// A file, and the rows of the table that it fills.
struct FileRows {
  std::filesystem::path path;
  std::size_t first = 0;
  std::size_t count = 0;
};

std::string column_note(const Column& column, const ColumnProfile& profile) {
  std::string note;
  if (column.kind == ColumnKind::numeric) {
    note = fmt::format("{:g} to {:g}", profile.lowest, profile.highest);
  } else {
    note = fmt::format("{} {}", column.categories.size(),
                       column.role == Role::target ? "classes" : "categories");
  }
  if (profile.missing > 0) {
    note += fmt::format(", {} missing", format_count(static_cast<double>(profile.missing)));
  }
  return note;
}

/// Reads every file twice: first to learn what the columns are and how many rows there will be,
/// then into a block of just that size.
class TableLoader {
 public:
  TableLoader(const DataOptions& options, const Value& config, Log& log)
      : options_(&options),
        log_(&log),
        parser_(options.missing),
        columns_(requested_columns(options, config, log)),
        profiles_(columns_.size()) {}

  Table load() && {
    const auto train = survey(options_->train, profiles_, counts_.train);
    plan_columns(columns_, profiles_, *options_, *log_);
    std::vector<ColumnProfile> unused(columns_.size());
    const auto validation = survey(options_->validation.files, unused, counts_.validation);
    const auto test = survey(options_->test.files, unused, counts_.test);

    allocate();
    Converter converter(columns_, target_is_all_numbers());
    convert(train, converter);
    check_classes();
    write_notes();
    converter.close_classes();
    convert(validation, converter);
    convert(test, converter);
    return {std::move(columns_), counts_, std::move(cells_)};
  }

 private:
  /// Adds the files' rows to `counted`, which is one of `counts_`.
  std::vector<FileRows> survey(const std::vector<std::filesystem::path>& paths,
                               std::vector<ColumnProfile>& profiles, std::size_t& counted) {
    std::vector<FileRows> files;
    for (const auto& path : paths) {
      LabelledRows rows(path, columns_, parser_);
      const std::size_t count = profile_rows(rows, columns_, profiles);
      if (count == 0) {
        throw InputError(fmt::format("{}: {}", path.string(),
                                     rows.dropped() == 0
                                         ? "the file has a header but no rows"
                                         : "no row has a target; check data.target"));
      }
      if (rows.dropped() > 0) {
        log_->warn(fmt::format("{}: dropped {} of {} rows, which have no target", path.string(),
                               rows.dropped(), count + rows.dropped()));
      }
      files.push_back({path, counts_.total(), count});
      counted += count;
    }
    return files;
  }

  void allocate() {
    const auto is_kept = [](const Column& column) { return column.kind != ColumnKind::ignored; };
    const auto width = static_cast<std::size_t>(std::ranges::count_if(columns_, is_kept));
    const auto rows = static_cast<double>(counts_.total());
    const double bytes = rows * static_cast<double>(width * sizeof(float));
    if (bytes > usable_memory() || rows > std::numeric_limits<std::uint32_t>::max()) {
      throw InputError(fmt::format(
          "a table of {} rows and {} columns ({}) is too large, with {} of memory; use fewer rows, "
          "or list columns in data.ignore",
          format_count(rows), width, format_bytes(bytes), format_bytes(usable_memory())));
    }
    cells_ = Tensor::zeros({counts_.total(), width});
  }

  void convert(const std::vector<FileRows>& files, Converter& converter) {
    for (const FileRows& file : files) {
      LabelledRows rows(file.path, columns_, parser_);
      std::size_t done = 0;
      for (; done < file.count && rows.next(); ++done) {
        converter.convert(rows, cells_.matrix().row(file.first + done));
      }
      if (done < file.count || rows.next()) {
        throw InputError(
            fmt::format("{}: the file changed while it was read; run again once it is complete",
                        file.path.string()));
      }
    }
  }

  std::size_t first_target() const {
    return static_cast<std::size_t>(std::ranges::find(columns_, Role::target, &Column::role) -
                                    columns_.begin());
  }

  bool target_is_all_numbers() const { return profiles_[first_target()].texts == 0; }

  void check_classes() const {
    const Column& target = columns_[first_target()];
    if (target.categories.size() == 1) {
      throw InputError(fmt::format(
          "{}: the target {} has only one class, {}; check data.target, or add rows of another",
          options_->train.front().string(), quote(target.name), quote(target.categories.front())));
    }
  }

  void write_notes() {
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      if (columns_[index].kind != ColumnKind::ignored) {
        columns_[index].note = column_note(columns_[index], profiles_[index]);
      }
    }
  }

  const DataOptions* options_;
  Log* log_;
  CellParser parser_;
  std::vector<Column> columns_;
  std::vector<ColumnProfile> profiles_;
  RowCounts counts_;
  Tensor cells_;
};

}  // namespace

Table load_table(const DataOptions& options, const Value& config, Log& log) {
  validate(options, "data");
  return TableLoader(options, config, log).load();
}

}  // namespace descent
