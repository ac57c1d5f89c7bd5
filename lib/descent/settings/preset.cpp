#include "descent/settings/preset.hpp"

#include <algorithm>

#include "descent/config/difference.hpp"
#include "descent/core/text.hpp"
#include "descent/settings/config_checks.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/table/setting_error.hpp"
#include "descent/table/split/split.hpp"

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
  constexpr std::size_t inputs_of_a_text = 10;
  const auto count = [&](ColumnKind kind) { return table.select(Role::input, kind).size(); };
  try {
    return {.task = table.task(),
            .rows = table.file_rows().train,
            .numbers = count(ColumnKind::numeric) + inputs_of_a_date * count(ColumnKind::date) +
                       inputs_of_a_text * count(ColumnKind::text),
            .categories = count(ColumnKind::categorical) + count(ColumnKind::text),
            .texts = count(ColumnKind::text),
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

/// The preset's rate and its aids are those of AdamW.
void follow_own_optimizer(Value& settings, const Value& own) {
  const Value* optimizer = own.find("optimizer");
  const Value* type =
      optimizer != nullptr && optimizer->is_map() ? optimizer->find("type") : optimizer;
  const auto is = [&](std::string_view name) { return type != nullptr && is_word(*type, name); };
  if (is("prodigy") || is("ftrl") || is("adafactor") || is("lbfgs")) {
    settings.find("optimizer")->erase("learning_rate");
  }
  if (is("schedule_free_adamw") || is("lbfgs")) {
    settings.erase("averaging");
    settings.erase("schedule");
  }
  if (is("lbfgs")) {
    settings.erase("ensemble");
    settings.erase("params");
    settings.erase("optimizer");
    settings.find("model")->erase("dropout");
    settings.find("train")->set("batch_size", "all");
  }
}

/// A user's key applies to every member. A `type` takes its whole section with it.
Value without_keys_of(Value member, const Value& own) {
  for (const auto& [key, value] : own.entries()) {
    Value* twin = member.find(key);
    if (twin != nullptr && twin->is_map() && value.is_map() && value.find("type") == nullptr) {
      *twin = without_keys_of(std::move(*twin), value);
    } else {
      member.erase(key);
    }
  }
  std::erase_if(member.entries(),
                [](const Value::Entry& entry) { return entry.value == Value::map(); });
  return member;
}

void follow_own_keys(Value& members, const Value& own) {
  std::vector<Value> distinct;
  for (const Value& member : members.items()) {
    if (Value rest = without_keys_of(member, own); std::ranges::count(distinct, rest) == 0) {
      distinct.push_back(std::move(rest));
    }
  }
  members = Value::list(std::move(distinct));
}

Value adapted_preset(const Value& own, const TableShape& table, const InitialModel& initial) {
  Value settings = tabular_preset(from_value<Preset>(own.at("preset")), table);
  Problems reported_elsewhere;
  const auto model = read_section<ModelOptions>(own, "model", reported_elsewhere);
  if (const Model* kept = initial.kept_by(model)) {
    settings.set("model", to_value(kept->networks.front().architecture));
  }
  if (initial.members() > 1 && !model.init_member) {
    settings.find("train")->set("folds", initial.members() <= table.groups ? initial.members() : 0);
  }
  follow_own_keys(*settings.find("ensemble")->find("members"), own);
  follow_own_split(*settings.find("train"), own, table);
  follow_own_optimizer(settings, own);
  const bool holds_rows_out = settings.at("train").find("early_stopping") != nullptr;
  if (!holds_rows_out) {
    // Nothing could undo its label smoothing.
    settings.erase("loss");
    if (read_section<DataOptions>(own, "data", reported_elsewhere).class_weights.empty()) {
      settings.erase("calibration");
    }
  }
  if (!holds_rows_out || model.init_from) {
    settings.erase("ensemble");
  }
  return marked_as_presets(std::move(settings));
}

/// Such as the one for an embedding of numbers, if there are none.
void drop_unmatched_entries(Value& tree, const TableShape& table) {
  Value* entries = tree.find("params");
  if (entries == nullptr || !entries->is_list()) {
    return;
  }
  Problems reported_elsewhere;
  const auto model = read_section<ModelOptions>(tree, "model", reported_elsewhere);
  const auto parameters = stand_in_network(model.architecture, table.numbers).parameter_names();
  std::erase_if(entries->items(), [&](const Value& entry) {
    const auto matches = [&](const std::string& name) {
      return glob_matches(entry.at("match").text(), name);
    };
    return is_presets(entry) && std::ranges::none_of(parameters, matches);
  });
}

}  // namespace

std::vector<std::string> preset_names() {
  std::vector<std::string> names = choice_names(Preset());
  names.emplace_back("none");
  return names;
}

Value preset_settings(const Value& name, Problems& problems) {
  return read_choice(name, preset_names(), Place(problems, "preset"))
             ? marked_as_presets(tabular_preset(from_value<Preset>(name), {}))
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
  fitted.start = config.start;
  return fitted;
}

Value preset_for(const Config& config, const Table& table, const InitialModel& initial) {
  return adapted_preset(without_preset(config.tree), shape_of(config, table), initial);
}

}  // namespace descent
