#include "descent/train/preset.hpp"

#include <algorithm>

#include "descent/config/difference.hpp"
#include "descent/config/yaml.hpp"
#include "descent/core/text.hpp"
#include "descent/table/setting_error.hpp"
#include "descent/table/split.hpp"
#include "descent/train/config.hpp"

namespace descent {
namespace {

const std::shared_ptr<const Source>& preset_source() {
  // It has no name, since no message should send the user to a file that does not exist.
  static const auto source = std::make_shared<const Source>();
  return source;
}

bool is_presets(const Value& value) {
  if (value.origin().source != preset_source()) {
    return false;
  }
  if (value.is_map()) {
    return std::ranges::all_of(value.entries(), is_presets, &Value::Entry::value);
  }
  return !value.is_list() || std::ranges::all_of(value.items(), is_presets);
}

void erase_if_presets(Value& tree, std::string_view section, std::string_view key) {
  if (const Value* value = setting_in(tree, section, key); value != nullptr && is_presets(*value)) {
    tree.find(section)->erase(key);
  }
}

}  // namespace

TableFacts facts_of(const Table& table) {
  constexpr std::size_t inputs_of_a_date = 5;
  return {.rows = table.file_rows().train,
          .numbers = table.select(Role::input, ColumnKind::numeric).size() +
                     inputs_of_a_date * table.select(Role::input, ColumnKind::date).size(),
          .categories = table.select(Role::input, ColumnKind::categorical).size(),
          .classes = table.targets().front()->categories.size()};
}

std::vector<std::string> preset_names() { return {"tabular", "none"}; }

Value preset_settings(const Value& name, const TableFacts& table, Problems& problems) {
  if (!read_choice(name, preset_names(), Place(problems, "preset"))) {
    return {};
  }
  return parse_yaml(tabular_recipe(table), preset_source(), problems);
}

Value without_preset(Value tree) {
  if (tree.is_map()) {
    std::erase_if(tree.entries(),
                  [](const Value::Entry& entry) { return is_presets(entry.value); });
    for (Value::Entry& entry : tree.entries()) {
      entry.value = without_preset(std::move(entry.value));
    }
  }
  return tree;
}

void renew_preset(Value& tree, const Value& settings) {
  for_twins(tree, settings, [](Value& own, const Value& renewed) {
    if (is_presets(own)) {
      own = renewed;
    }
  });
}

void yield_to_own_split(Value& tree) {
  const Value* validation = setting_in(tree, "data", "validation");
  const Value* split = setting_in(tree, "data", "split");
  const bool is_by_time =
      setting_in(tree, "data", "time") != nullptr || (split != nullptr && is_word(*split, "time"));
  if (validation != nullptr || is_by_time) {
    erase_if_presets(tree, "train", "folds");
  }
  const Value* folds = setting_in(tree, "train", "folds");
  const auto is_off = [](const Value& value) {
    return value == Value(0) || is_word(value, "none");
  };
  if (validation != nullptr && is_off(*validation) && (folds == nullptr || is_off(*folds))) {
    erase_if_presets(tree, "train", "early_stopping");
  }
}

void yield_to_groups(Value& tree, const Table& table, const DataOptions& options) {
  const Value* folds = setting_in(tree, "train", "folds");
  if (!options.group || folds == nullptr || !is_presets(*folds) || *folds == Value(0)) {
    return;
  }
  try {
    const auto groups = static_cast<std::int64_t>(count_groups(table, options));
    Value fewer(groups > 1 ? std::min(groups, folds->integer()) : 0);
    tree.find("train")->set("folds", fewer.from(folds->origin()));
  } catch (const SettingError& error) {
    throw error.located_in(tree);
  }
}

void drop_unmatched_entries(Value& tree, const std::vector<std::string>& parameters) {
  Value* entries = tree.find("params");
  if (entries == nullptr || !entries->is_list()) {
    return;
  }
  std::erase_if(entries->items(), [&](const Value& entry) {
    const auto matches = [&](const std::string& name) {
      return glob_matches(entry.at("match").text(), name);
    };
    return is_presets(entry) && std::ranges::none_of(parameters, matches);
  });
}

}  // namespace descent
