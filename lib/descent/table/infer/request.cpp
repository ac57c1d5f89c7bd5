#include "descent/table/infer/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "descent/core/text.hpp"
#include "descent/table/infer/column_kinds.hpp"
#include "descent/table/name_index.hpp"

namespace descent {
namespace {

/// Whether one column may be named under both keys, which are in the order of their resolving.
bool go_together(std::string_view earlier, std::string_view later) {
  if (earlier == later) {
    return later != "target";
  }
  if (later == "inputs") {
    return earlier != "weight" && earlier != "group" && earlier != "id";
  }
  if (later == "ignore") {
    return earlier != "target";
  }
  if (later == "id") {
    return earlier == "group" || earlier == "time" || earlier == "ignore";
  }
  if (later == "categorical") {
    return earlier == "target" || earlier == "group";
  }
  if (later == "date") {
    return earlier == "time";
  }
  return later == "numeric" && earlier != "group" && earlier != "categorical";
}

class NameResolver {
 public:
  NameResolver(const TableFile& file, const Value& config, Problems& problems)
      : file_(&file), index_(file.names()), config_(&config), problems_(&problems) {}

  /// A glob passes over the columns that are already meant for something else.
  void resolve(const std::string& key, std::vector<std::string>& names) {
    std::vector<std::string> written = std::exchange(names, {});
    for (std::size_t item = 0; item < written.size(); ++item) {
      const std::vector<std::size_t> matches = glob_places(written[item], index_, file_->names());
      for (const std::size_t place : matches) {
        if (const std::string& name = file_->names()[place]; is_free(name, key, written[item])) {
          claim(key, std::to_string(item), names.emplace_back(name), key);
        }
      }
      if (key == "target") {
        target_globs_.insert(written[item]);
      }
      if (matches.empty() && respell(key, std::to_string(item), written[item])) {
        claim(key, std::to_string(item), names.emplace_back(written[item]), key);
      }
    }
    if (names.empty() && !written.empty() && problems_->count() == 0 &&
        (key == "inputs" || key == "target")) {
      object(key, "0",
             "each column that this matches is meant for something else; for a target "
             "that is an input too, write the same name or glob under both keys");
    }
  }

  void resolve(const std::string& key, std::optional<std::string>& name) {
    if (name && respell(key, "0", *name)) {
      claim(key, "0", *name, key);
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

  /// `use` is what the key says of the column.
  void claim(const std::string& key, const std::string& item, const std::string& name,
             std::string_view use) {
    for (const auto& [earlier, earlier_key] : uses_[name]) {
      if (!go_together(earlier, use)) {
        object(key, item,
               fmt::format("{} is {} in data.{}; remove one of the two", quote(name),
                           earlier_key == key ? "listed twice" : "also", earlier_key));
      }
    }
    uses_[name].emplace(use, key);
  }

 private:
  /// A target that is an input by accident would give itself away. So a glob of inputs takes in a
  /// target only if the targets are named by the very same glob.
  bool is_free(const std::string& name, const std::string& key, const std::string& glob) {
    return std::ranges::all_of(uses_[name], [&](const auto& use) {
      if (use.first == "target" && key != "target") {
        return key == "inputs" && target_globs_.contains(glob);
      }
      return use.first != key && go_together(use.first, key);
    });
  }

  bool respell(const std::string& key, const std::string& item, std::string& name) {
    const auto place = index_.find(name);
    if (place) {
      name = file_->names()[*place];
    } else {
      object(key, item,
             fmt::format("{} has no column {}; {}{}", file_->layout().name, quote(name),
                         !file_->layout().headings.empty()
                             ? ""
                             : "it has no header, so its columns are numbered; ",
                         suggest(name, file_->names())));
    }
    return place.has_value();
  }

  const TableFile* file_;
  NameIndex index_;
  const Value* config_;
  Problems* problems_;
  std::set<std::string> target_globs_;
  /// For each column, what is said of it, and by which key.
  std::map<std::string, std::map<std::string, std::string>> uses_;
};

/// What each list of columns is short for.
constexpr std::array<std::pair<ColumnKind, std::string_view>, 3> list_of_kind{
    {{ColumnKind::categorical, "categorical"},
     {ColumnKind::numeric, "numeric"},
     {ColumnKind::ignored, "ignore"}}};

void check_declared_types(const DataOptions& options, NameResolver& resolver) {
  const bool needs_numbers = options.task == Task::regression || options.task == Task::multilabel ||
                             options.target.size() > 1;
  const auto check_target = [&](const std::string& key, const std::string& item,
                                const std::string& name) {
    if (needs_numbers && std::ranges::count(options.target, name) > 0) {
      resolver.object(
          key, item,
          fmt::format("{} is categorical in data.{}, but this task needs numbers; remove it there",
                      quote(name), key));
    }
  };
  for (const std::string& name : options.categorical) {
    check_target("categorical", "0", name);
  }
  for (const auto& [name, column] : options.cells.columns) {
    const auto list =
        std::ranges::find(list_of_kind, column.type, [](const auto& pair) { return pair.first; });
    if (column.type != ColumnKind::automatic) {
      resolver.claim("columns", name, name,
                     list == list_of_kind.end() ? name_of(column.type) : std::string(list->second));
    }
    if (column.type == ColumnKind::categorical) {
      check_target("columns", name, name);
    }
  }
}

/// The options' `columns`, with what their lists of columns are short for.
CellOptions with_listed_types(const DataOptions& options) {
  CellOptions cells = options.cells;
  for (const std::string& name : options.categorical) {
    cells.columns[name].type = ColumnKind::categorical;
  }
  for (const std::string& name : options.numeric) {
    cells.columns[name].type = ColumnKind::numeric;
  }
  return cells;
}

void assign_roles(const DataOptions& options, Schema& schema) {
  const NameIndex index(schema.layout.names);
  const auto named = [&](const std::string& name) -> Column& {
    return schema.columns[*index.find(name)];
  };
  for (const std::string& name : options.target) {
    named(name).role = Role::target;
  }
  const ColumnKind time_kind = options.time ? named(*options.time).kind : ColumnKind::automatic;
  const std::set<std::string> inputs(options.inputs.begin(), options.inputs.end());
  for (Column& column : schema.columns) {
    column.is_also_input = column.role == Role::target && inputs.contains(column.name);
    if (column.role == Role::input && !inputs.empty() && !inputs.contains(column.name)) {
      column.kind = ColumnKind::ignored;
    }
  }
  for (const std::string& name : options.ignore) {
    named(name).kind = ColumnKind::ignored;
  }
  if (options.id) {
    named(*options.id).is_id = true;
    named(*options.id).kind = ColumnKind::ignored;
  }
  if (options.weight) {
    named(*options.weight).role = Role::weight;
    named(*options.weight).kind = ColumnKind::numeric;
  }
  if (options.group) {
    named(*options.group).role = Role::group;
    named(*options.group).kind = ColumnKind::categorical;
  }
  if (options.time) {
    Column& time = named(*options.time);
    time.is_unnamed = time.is_named_like_an_id = false;
    if (time.kind == ColumnKind::ignored) {
      time.role = Role::time;
      time.kind = time_kind == ColumnKind::ignored ? ColumnKind::automatic : time_kind;
    }
  }
}

}  // namespace

DataOptions with_file_names(DataOptions options, const TableFile& file, const Value& config,
                            Problems& problems) {
  NameResolver resolver(file, config, problems);
  resolver.resolve("target", options.target);
  resolver.resolve("weight", options.weight);
  resolver.resolve("group", options.group);
  resolver.resolve("time", options.time);
  resolver.resolve("categorical", options.categorical);
  resolver.resolve("numeric", options.numeric);
  resolver.resolve("columns", options.cells.columns);
  check_declared_types(options, resolver);
  resolver.resolve("id", options.id);
  resolver.resolve("ignore", options.ignore);
  resolver.resolve("inputs", options.inputs);
  resolver.resolve("rename", options.cells.rename.columns);
  resolver.resolve("date_order", options.cells.date_order.columns);
  return options;
}

Schema requested_schema(const DataOptions& options, const TableFile& file) {
  Schema schema{.columns = std::vector<Column>(file.names().size()),
                .targets = options.target,
                .task = options.task,
                .rules = options.rules(),
                .layout = {file.names(),
                           !file.layout().headings.empty(),
                           {file.layout().delimited.separator},
                           options.read,
                           file.layout().delimited.skipped_checksum,
                           options.read.spells_periods}};
  schema.detects_text = options.detect_text;
  for (std::size_t place = 0; place < file.names().size(); ++place) {
    schema.columns[place].name = file.names()[place];
    schema.columns[place].stored_as =
        place < file.layout().types.size() ? file.layout().types[place] : CellType::untyped;
    schema.columns[place].is_unnamed =
        file.is_unnamed(place) || (options.format == current_format && file.is_pandas_index(place));
    schema.columns[place].is_named_like_an_id =
        options.format == current_format && is_named_like_an_id(file.names()[place]);
  }
  schema.apply(with_listed_types(options));
  assign_roles(options, schema);
  for (Column& column : schema.columns) {
    // ARFF would list the classes of a target that has any.
    if (file.layout().kind == FileKind::arff && column.role == Role::target &&
        column.stored_as == CellType::real && column.kind == ColumnKind::automatic &&
        options.task == Task::automatic) {
      column.kind = ColumnKind::numeric;
    }
  }
  for (Column& column : schema.columns) {
    column.note = column.kind == ColumnKind::ignored ? "as the config says" : "";
  }
  return schema;
}

}  // namespace descent
