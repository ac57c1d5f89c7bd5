#include "descent/data/column_request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "descent/core/text.hpp"

namespace descent {
namespace {

/// Whether one column may be named under both keys, which are in the order of their resolving.
bool go_together(std::string_view earlier, std::string_view later) {
  if (earlier == later) {
    return later != "target";
  }
  if (later == "ignore") {
    return earlier != "target";
  }
  if (later == "categorical") {
    return earlier == "target" || earlier == "group";
  }
  return later == "numeric" && earlier != "group" && earlier != "categorical";
}

class NameResolver {
 public:
  NameResolver(const FileFormat& file, const Value& config, Problems& problems)
      : file_(&file), index_(file.names), config_(&config), problems_(&problems) {}

  void resolve(const std::string& key, std::vector<std::string>& names) {
    for (std::size_t item = 0; item < names.size(); ++item) {
      if (respell(key, std::to_string(item), names[item])) {
        claim(key, std::to_string(item), names[item]);
      }
    }
  }

  void resolve(const std::string& key, std::optional<std::string>& name) {
    if (name && respell(key, "0", *name)) {
      claim(key, "0", *name);
    }
  }

  template <class T>
  void resolve(const std::string& key, std::map<std::string, T>& of_column) {
    for (auto& [written, item] : std::exchange(of_column, {})) {
      std::string name = written;
      respell(key, written, name);
      of_column[name] = std::move(item);
    }
  }

  void object(const std::string& key, const std::string& item, std::string_view message) {
    problems_->add(origin_of(*config_, fmt::format("data.{}.{}", key, item)), "data." + key,
                   message);
  }

 private:
  bool respell(const std::string& key, const std::string& item, std::string& name) {
    const auto place = index_.find(name);
    if (place) {
      name = file_->names[*place];
    } else {
      object(key, item,
             fmt::format("{} has no column {}; {}{}", file_->source.path.string(), quote(name),
                         file_->has_header ? "" : "it has no header, so its columns are numbered; ",
                         suggest(name, file_->names)));
    }
    return place.has_value();
  }

  void claim(const std::string& key, const std::string& item, const std::string& name) {
    for (const std::string& earlier : keys_[name]) {
      if (!go_together(earlier, key)) {
        object(key, item,
               fmt::format("{} is {} in data.{}; remove one of the two", quote(name),
                           earlier == key ? "listed twice" : "also", earlier));
      }
    }
    keys_[name].insert(key);
  }

  const FileFormat* file_;
  NameIndex index_;
  const Value* config_;
  Problems* problems_;
  std::map<std::string, std::set<std::string>> keys_;
};

void mark_columns(const DataOptions& options, std::vector<Column>& columns) {
  const NameIndex index(names_of(columns));
  const auto named = [&](const std::string& name) -> Column& { return columns[*index.find(name)]; };
  for (const std::string& name : options.categorical) {
    named(name).kind = ColumnKind::categorical;
  }
  for (const std::string& name : options.target) {
    named(name).role = Role::target;
  }
  for (const std::string& name : options.ignore) {
    named(name).kind = ColumnKind::ignored;
    named(name).note = "listed in data.ignore";
  }
  if (options.weight) {
    named(*options.weight).role = Role::weight;
    named(*options.weight).kind = ColumnKind::numeric;
  }
  if (options.group) {
    named(*options.group).role = Role::group;
    named(*options.group).kind = ColumnKind::categorical;
  }
  if (options.time && named(*options.time).kind == ColumnKind::ignored) {
    named(*options.time).role = Role::time;
    named(*options.time).kind = ColumnKind::numeric;
  }
}

/// Such a column is nearly always a row index, which would give away a sorted target.
void ignore_unnamed(const FileFormat& file, const DataOptions& options,
                    std::vector<Column>& columns, Log& log) {
  for (std::size_t place = 0; place < columns.size(); ++place) {
    Column& column = columns[place];
    if (file.unnamed[place] && column.role == Role::input && column.kind == ColumnKind::numeric &&
        std::ranges::count(options.numeric, column.name) == 0 && options.time != column.name) {
      column.kind = ColumnKind::ignored;
      column.note = "no name in the header";
      log.warn(fmt::format("column {} is ignored: it has no name in the header", place + 1));
    }
  }
}

}  // namespace

DataOptions with_file_names(DataOptions options, const FileFormat& file, const Value& config,
                            Problems& problems) {
  NameResolver resolver(file, config, problems);
  resolver.resolve("target", options.target);
  resolver.resolve("weight", options.weight);
  resolver.resolve("group", options.group);
  resolver.resolve("time", options.time);
  resolver.resolve("categorical", options.categorical);
  resolver.resolve("numeric", options.numeric);
  resolver.resolve("ignore", options.ignore);
  resolver.resolve("rename", options.rename.columns);
  resolver.resolve("date_order", options.date_order.columns);
  const bool needs_numbers = options.task == Task::regression || options.task == Task::multilabel ||
                             options.target.size() > 1;
  for (const std::string& name : options.target) {
    if (needs_numbers && std::ranges::count(options.categorical, name) > 0) {
      resolver.object(
          "target", "0",
          quote(name) + " is in data.categorical, but this task needs numbers; remove it there");
    }
  }
  return options;
}

TableLayout requested_layout(const DataOptions& options, const FileFormat& file, Log& log) {
  TableLayout layout{.columns = std::vector<Column>(file.names.size())};
  for (std::size_t place = 0; place < file.names.size(); ++place) {
    layout.columns[place].name = file.names[place];
  }
  mark_columns(options, layout.columns);
  ignore_unnamed(file, options, layout.columns, log);
  layout.reading.names = file.names;
  layout.reading.has_header = file.has_header;
  layout.reading.separator = {file.separator};
  layout.reading.missing = options.missing;
  layout.reading.rename = options.rename;
  return layout;
}

}  // namespace descent
