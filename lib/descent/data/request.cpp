#include "descent/data/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "descent/core/text.hpp"
#include "descent/data/files/table_file.hpp"

namespace descent {
namespace {

/// Reports problems at the line of the config that caused them.
class Objections {
 public:
  explicit Objections(const Value& config) : config_(&config) {}

  /// `item` is a place in the key's list.
  void add(std::string_view key, std::size_t item, std::string_view message) {
    problems_.add(origin_of(*config_, fmt::format("{}.{}", key, item)), key, message);
  }
  void throw_if_any() const { problems_.throw_if_any(); }

 private:
  const Value* config_;
  Problems problems_;
};

/// Empty if there is none.
std::string fault_of_file(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (status.type() == std::filesystem::file_type::not_found) {
    return "does not exist; a path in a config is relative to that config's folder";
  }
  if (error) {
    return "cannot be read: " + error.message();
  }
  if (std::filesystem::is_directory(status)) {
    return "is a folder; name a file in it";
  }
  if (!std::filesystem::is_regular_file(status)) {
    return "is not a regular file, and a table is read twice; save it to a file first";
  }
  return {};
}

void check_files(std::string_view key, const std::vector<std::filesystem::path>& files,
                 Objections& objections) {
  for (std::size_t item = 0; item < files.size(); ++item) {
    if (const std::string fault = fault_of_file(files[item]); !fault.empty()) {
      objections.add(key, item, fmt::format("{} {}", files[item].string(), fault));
    }
  }
}

/// The places of those names that the file has.
std::vector<std::size_t> find_names(std::string_view key, const std::vector<std::string>& names,
                                    const TableFile& file, Objections& objections) {
  std::vector<std::size_t> places;
  for (std::size_t item = 0; item < names.size(); ++item) {
    if (const auto place = file.find(names[item])) {
      places.push_back(*place);
    } else {
      objections.add(key, item,
                     fmt::format("{} has no column {}; {}", file.path(), quote(names[item]),
                                 suggest(names[item], file.names())));
    }
  }
  return places;
}

void check_targets(const DataOptions& options, Objections& objections) {
  for (std::size_t item = 0; item < options.target.size(); ++item) {
    const std::string& name = options.target[item];
    const auto refuse = [&](std::string_view fault) {
      objections.add("data.target", item, fmt::format("{} {}", quote(name), fault));
    };
    if (std::ranges::count(options.target, name) > 1) {
      refuse("is listed twice; list it once");
    }
    if (std::ranges::count(options.ignore, name) > 0) {
      refuse("is also in data.ignore; remove it there");
    }
    const bool regression = options.task == Task::regression || options.target.size() > 1;
    if (regression && std::ranges::count(options.categorical, name) > 0) {
      refuse("is in data.categorical, but regression needs numbers; remove it there");
    }
  }
}

std::vector<Column> mark_columns(const TableFile& file, const DataOptions& options,
                                 Objections& objections) {
  std::vector<Column> columns(file.names().size());
  for (std::size_t place = 0; place < columns.size(); ++place) {
    columns[place].name = file.names()[place];
  }
  for (const std::size_t place : find_names("data.target", options.target, file, objections)) {
    columns[place].role = Role::target;
  }
  for (const std::size_t place :
       find_names("data.categorical", options.categorical, file, objections)) {
    columns[place].kind = ColumnKind::categorical;
  }
  for (const std::size_t place : find_names("data.ignore", options.ignore, file, objections)) {
    columns[place].kind = ColumnKind::ignored;
    columns[place].note = "listed in data.ignore";
  }
  return columns;
}

/// Such a column is nearly always a row index, which would give away a sorted target.
void ignore_unnamed(const TableFile& file, std::vector<Column>& columns, Log& log) {
  for (std::size_t place = 0; place < columns.size(); ++place) {
    Column& column = columns[place];
    if (file.is_unnamed(place) && column.role == Role::input &&
        column.kind == ColumnKind::numeric) {
      column.kind = ColumnKind::ignored;
      column.note = "no name in the header";
      log.warn(fmt::format("column {} is ignored: it has no name in the header", place + 1));
    }
  }
}

}  // namespace

std::vector<Column> requested_columns(const DataOptions& options, const Value& config, Log& log) {
  Objections objections(config);
  check_files("data.train", options.train, objections);
  check_files("data.validation", options.validation.files, objections);
  check_files("data.test", options.test.files, objections);
  check_targets(options, objections);

  std::vector<Column> columns;
  if (fault_of_file(options.train.front()).empty()) {
    const TableFile file(options.train.front());
    columns = mark_columns(file, options, objections);
    ignore_unnamed(file, columns, log);
  }
  objections.throw_if_any();
  return columns;
}

}  // namespace descent
