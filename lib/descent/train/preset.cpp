#include "descent/train/preset.hpp"

#include <algorithm>

#include "descent/config/difference.hpp"
#include "descent/core/text.hpp"
#include "descent/table/setting_error.hpp"
#include "descent/table/split.hpp"
#include "descent/train/config_checks.hpp"
#include "descent/train/read_config.hpp"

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

Value marked_as_presets(Value value) {
  if (value.is_map()) {
    for (Value::Entry& entry : value.entries()) {
      entry.value = marked_as_presets(std::move(entry.value));
    }
  } else if (value.is_list()) {
    std::ranges::transform(value.items(), value.items().begin(), marked_as_presets);
  }
  return value.from({preset_source()});
}

TableShape shape_of(const Config& config, const Table& table) {
  constexpr std::size_t inputs_of_a_date = 5;
  try {
    return {.rows = table.file_rows().train,
            .numbers = table.select(Role::input, ColumnKind::numeric).size() +
                       inputs_of_a_date * table.select(Role::input, ColumnKind::date).size(),
            .categories = table.select(Role::input, ColumnKind::categorical).size(),
            .classes = table.targets().front()->categories.size(),
            .groups = config.run.data.group ? count_groups(table, config.run.data)
                                            : table.file_rows().train};
  } catch (const SettingError& error) {
    throw error.located_in(config.tree);
  }
}

bool is_off(const Value* setting) {
  return setting != nullptr && (*setting == Value(0) || is_word(*setting, "none"));
}

/// Without folds, the rows that choose the epochs are trained on afterwards.
void follow_own_split(Value& train, const Value& own, const TableShape& table) {
  const Value* validation = setting_in(own, "data", "validation");
  const Value* split = setting_in(own, "data", "split");
  if (validation != nullptr || setting_in(own, "data", "time") != nullptr ||
      (split != nullptr && is_word(*split, "time"))) {
    train.set("folds", 0);
  }
  const Value* own_train = own.find("train");
  const Value* folds = own_train != nullptr ? own_train->find("folds") : nullptr;
  if (folds != nullptr ? !is_off(folds) && !folds->is_null() : !is_off(train.find("folds"))) {
    return;
  }
  // Under `validation: 0` rows are held out only to find the epochs, if the user has not set them.
  const Value* refit = setting_in(own, "train", "refit");
  constexpr std::size_t min_rows = 20;
  if (is_off(validation) && (table.rows < min_rows || table.groups < 2 ||
                             (refit != nullptr ? *refit == Value(false)
                                               : setting_in(own, "train", "epochs") != nullptr))) {
    train.erase("early_stopping");
  } else {
    train.set("refit", true);
  }
}

Value adapted_preset(const Value& own, const TableShape& table, const InitialModel& initial) {
  Value settings = tabular_preset(table);
  Problems told_later;
  const auto model = read_section<ModelOptions>(own, "model", told_later);
  if (const Model* kept = initial.kept_by(model)) {
    settings.set("model", to_value(kept->members.front().architecture));
  }
  if (initial.members() > 1 && !model.init_member) {
    settings.find("train")->set("folds", initial.members());
  }
  follow_own_split(*settings.find("train"), own, table);
  return marked_as_presets(std::move(settings));
}

/// Such as the one for an embedding of numbers, if there are none.
void drop_unmatched_entries(Value& tree, const TableShape& table) {
  Value* entries = tree.find("params");
  if (entries == nullptr || !entries->is_list()) {
    return;
  }
  Problems told_later;
  const auto model = read_section<ModelOptions>(tree, "model", told_later);
  const auto parameters = stand_in_network(model.architecture, table.numbers).parameter_names();
  std::erase_if(entries->items(), [&](const Value& entry) {
    const auto matches = [&](const std::string& name) {
      return glob_matches(entry.at("match").text(), name);
    };
    return is_presets(entry) && std::ranges::none_of(parameters, matches);
  });
}

}  // namespace

std::vector<std::string> preset_names() { return {"tabular", "none"}; }

Value preset_settings(const Value& name, Problems& problems) {
  return read_choice(name, preset_names(), Place(problems, "preset"))
             ? marked_as_presets(tabular_preset({}))
             : Value();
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

Config read_with_preset(Value tree, const TableShape& table, const InitialModel& initial,
                        Problems& problems) {
  if (tree.find("preset") == nullptr) {
    return read_settings(std::move(tree), problems);
  }
  Value own = without_preset(std::move(tree));
  const Value settings = adapted_preset(own, table, initial);
  // What is left of the preset in a list that the user has edited follows the table too.
  for_twins(own, settings, [](Value& value, const Value& renewed) {
    value = is_presets(value) ? renewed : value;
  });
  StackRules rules = run_stack_rules();
  rules.preset = [&](const Value&, Problems&) -> Value { return settings; };
  tree = stack_config(std::move(own), {}, rules, problems);
  drop_unmatched_entries(tree, table);
  Config config = read_settings(std::move(tree), problems);
  if (RunConfig& run = config.run;
      run.train.refit && !run.train.folds && run.data.validation.empty()) {
    run.data.validation = DataOptions().validation;
  }
  return config;
}

Config fit_preset(const Config& config, const Table& table, const InitialModel& initial) {
  if (config.tree.find("preset") == nullptr) {
    return config;
  }
  Problems problems;
  Config fitted = read_with_preset(config.tree, shape_of(config, table), initial, problems);
  problems.throw_if_any();
  fitted.begun = config.begun;
  return fitted;
}

Value preset_for(const Config& config, const Table& table, const InitialModel& initial) {
  return adapted_preset(without_preset(config.tree), shape_of(config, table), initial);
}

}  // namespace descent
