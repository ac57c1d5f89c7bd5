#include "descent/settings/preset.hpp"

#include <algorithm>

#include "descent/config/stack.hpp"
#include "descent/core/text.hpp"
#include "descent/settings/config_checks.hpp"
#include "descent/settings/members.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/table/split/split.hpp"

namespace descent {
namespace {

bool is_off(const Value* setting) {
  return setting != nullptr && (*setting == Value(0) || is_word(*setting, "none"));
}

/// Without a length to cut short, a single `max_steps` is the length, like Caffe's `max_iter`.
void take_max_steps_as_length(Value& given) {
  const Value* most = setting_in(given, "train", "max_steps");
  if (most != nullptr && most->is_number() && most->number() > 0 && !sets_length(given)) {
    Value& train = *given.find("train");
    train.set("steps", Value(*most));
    train.erase("max_steps");
  }
}

/// Without folds, the rows that choose the epochs are trained on afterwards.
void follow_own_split(Value& settings, const Value& own, const TableShape& table) {
  Value& train = *settings.find("train");
  const Value* validation = setting_in(own, "data", "validation");
  const Value* split = setting_in(own, "data", "split");
  const bool is_by_time =
      setting_in(own, "data", "time") != nullptr || (split != nullptr && is_word(*split, "time"));
  if (validation != nullptr || is_by_time) {
    train.set("folds", 0);
  }
  // If the newest rows are unlike the older ones, an untrained network may do best on them by luck.
  // Its refit would then learn nothing.
  if (is_by_time) {
    constexpr std::size_t min_steps = 300;
    const auto batch = static_cast<std::size_t>(train.at("batch_size").integer());
    train.find("early_stopping")
        ->set("start_from_epoch",
              std::min<std::size_t>(1 + min_steps * batch / (table.rows + 1), 10));
  }
  const Value* own_train = own.find("train");
  const Value* folds = own_train != nullptr ? own_train->find("folds") : nullptr;
  const bool has_folds =
      folds != nullptr ? !is_off(folds) && !folds->is_null() : !is_off(train.find("folds"));
  // A few large groups cannot be split so finely.
  constexpr std::size_t many_groups = 1000;
  if (has_folds || validation != nullptr || is_by_time || table.groups < many_groups) {
    settings.find("data")->erase("validation");
  }
  // The preset's own share is too small for a refit to pay.
  if (has_folds || setting_in(settings, "data", "validation") != nullptr) {
    return;
  }
  // Under `validation: 0` rows are held out only to find the epochs, if the user has not set them.
  const Value* refit = setting_in(own, "train", "refit");
  constexpr std::size_t min_rows = 20;
  if (is_off(validation) && (table.rows < min_rows || table.groups < 2 ||
                             (refit != nullptr ? *refit == Value(false) : sets_length(own)))) {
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

/// The preset's student is there only if the user asks for one.
void follow_own_student(Value& settings, const Value& own) {
  if (const Value* asked = own.find("distill"); asked == nullptr || !asked->is_map()) {
    settings.erase("distill");
  }
}

/// The preset's `min_delta` is a share of a loss, and would be far too much of a metric like ROC
/// AUC.
void follow_own_metric(Value& train, const Value& own) {
  const Value* stopping = setting_in(own, "train", "early_stopping");
  if (stopping != nullptr && stopping->is_map() && stopping->find("metric") != nullptr) {
    train.find("early_stopping")->erase("min_delta");
  }
}

/// A user's key applies to every member. A `type` takes its whole section with it.
Value without_keys_of(Value member, const Value& own) {
  for (const auto& [key, value] : own.entries()) {
    Value* twin = member.find(key);
    const bool merges =
        twin != nullptr && twin->is_map() && value.is_map() && value.find("type") == nullptr;
    if (merges) {
      *twin = without_keys_of(std::move(*twin), value);
    }
    if (!merges || twin->entries().empty()) {
      member.erase(key);
    }
  }
  return member;
}

void follow_own_keys(Value& members, const Value& own) {
  std::vector<Value> distinct;
  for (Value& member : members.items()) {
    // Muon's cost grows with the cube of a layer's width, so it is only for the portfolio's layers.
    if (const Value* type = setting_in(member, "optimizer", "type");
        type != nullptr && is_word(*type, "muon") &&
        setting_in(own, "model", "hidden") != nullptr) {
      member.erase("optimizer");
    }
    if (Value* train = member.find("train"); train != nullptr && sets_length(own)) {
      train->erase("epochs");
    }
    if (Value rest = without_keys_of(member, own); std::ranges::count(distinct, rest) == 0) {
      distinct.push_back(std::move(rest));
    }
  }
  members = Value::list(std::move(distinct));
}

/// A resumed run keeps its members. It gets those that the portfolio now has beyond them, as after
/// a higher time limit.
void follow_stored_members(Value& members, const Config& config) {
  std::vector<Value> kept;
  for (const Value& member : config.stored_members) {
    kept.push_back(without_keys_of(member, config.given));
  }
  const bool may_grow = config.run.data.format == current_format;
  for (std::size_t next = kept.size(); may_grow && next < members.items().size(); ++next) {
    kept.push_back(members.items()[next]);
  }
  members = Value::list(std::move(kept));
}

/// Drops the entries of `params` that match no parameter, such as the one for an embedding of
/// numbers if there are none.
void follow_own_model(Value& settings, const Value& own, const TableShape& table) {
  Value* entries = settings.find("params");
  if (entries == nullptr) {
    return;
  }
  Problems reported_elsewhere;
  Value both = stack_over(settings, own, run_stack_rules());
  take_item_edits(both, given_stack_rules());
  const auto model = read_section<ModelOptions>(both, "model", reported_elsewhere);
  const auto parameters = stand_in_network(model.architecture, table.numbers).parameter_names();
  std::erase_if(entries->items(), [&](const Value& entry) {
    return std::ranges::none_of(parameters, [&](const std::string& name) {
      return glob_matches(entry.at("match").text(), name);
    });
  });
}

/// `own` is the user's settings.
Value adapted_preset(const Value& own, const TableShape& table, const InitialShape& initial) {
  const Value* limit = setting_in(own, "train", "time_limit");
  Value settings = tabular_preset(
      from_value<Preset>(own.at("preset")), table,
      limit != nullptr && limit->is_number() ? std::optional(limit->number()) : std::nullopt);
  if (initial.architecture) {
    settings.set("model", to_value(*initial.architecture));
  }
  if (initial.folds > 0) {
    settings.find("train")->set("folds", initial.folds <= table.groups ? initial.folds : 0);
  }
  follow_own_keys(*settings.find("ensemble")->find("members"), own);
  follow_own_metric(*settings.find("train"), own);
  follow_own_split(settings, own, table);
  follow_own_optimizer(settings, own);
  follow_own_student(settings, own);
  follow_own_model(settings, own, table);
  const bool holds_rows_out = settings.at("train").find("early_stopping") != nullptr;
  if (!holds_rows_out) {
    // Nothing could undo its label smoothing.
    settings.erase("loss");
    Problems reported_elsewhere;
    if (read_section<DataOptions>(own, "data", reported_elsewhere).class_weights.empty()) {
      settings.erase("calibration");
    }
  }
  if (!holds_rows_out || setting_in(own, "model", "init_from") != nullptr) {
    settings.erase("ensemble");
  }
  return settings;
}

/// Reads `own` over a preset's settings, and then applies the edits of list items.
Config read_over(const Value& preset, Value own, const std::vector<Value::Entry>& edits,
                 Problems& problems) {
  Value tree = stack_over(preset, std::move(own), run_stack_rules());
  for (const auto& [key, value] : edits) {
    set_key(tree, key, value, run_stack_rules(), problems);
  }
  Config config = read_settings(std::move(tree), problems);
  if (RunConfig& run = config.run;
      !preset.is_null() && run.train.refit && !run.train.folds && run.data.validation.empty()) {
    run.data.validation = DataOptions().validation;
  }
  return config;
}

}  // namespace

std::vector<std::string> preset_names() {
  std::vector<std::string> names = choice_names(Preset());
  names.emplace_back("none");
  return names;
}

TableShape shape_of(const Table& table, const DataOptions& options) {
  constexpr std::size_t inputs_of_a_date = 5;
  constexpr std::size_t inputs_of_a_text = 10;
  const auto count = [&](ColumnKind kind) { return table.select(Role::input, kind).size(); };
  return {.task = table.task(),
          .rows = table.file_rows().train,
          .numbers = count(ColumnKind::numeric) + inputs_of_a_date * count(ColumnKind::date) +
                     inputs_of_a_text * count(ColumnKind::text),
          .categories = count(ColumnKind::categorical) + count(ColumnKind::text),
          .texts = count(ColumnKind::text),
          .classes = table.classes().size(),
          .groups = options.group ? count_groups(table, options) : table.file_rows().train,
          .format = options.format};
}

Value preset_for(const Config& config, const TableShape& table, const InitialShape& initial) {
  if (config.given.find("preset") == nullptr) {
    return {};
  }
  Value settings = adapted_preset(config.given, table, initial);
  if (Value* stopping = settings.find("train")->find("early_stopping")) {
    // Runs of earlier formats had neither key. Fine-tuning must be able to leave a model as it is.
    if (config.run.data.format < current_format || config.run.model.init_from) {
      stopping->erase("metric");
      stopping->erase("start_from_epoch");
    }
  }
  if (Value* ensemble = settings.find("ensemble");
      ensemble != nullptr && !config.stored_members.empty()) {
    follow_stored_members(*ensemble->find("members"), config);
  }
  return settings;
}

Config with_preset(Config config, const Value& preset, Problems& problems) {
  if (!preset.is_null()) {
    Value own = config.given;
    const std::vector<Value::Entry> edits = take_item_edits(own, given_stack_rules());
    Config resolved = read_over(preset, std::move(own), edits, problems);
    resolved.run.data.format = config.run.data.format;
    config.run = std::move(resolved.run);
    config.tree = std::move(resolved.tree);
  }
  return config;
}

Config read_given_settings(Value given, Problems& problems) {
  if (const Value* name = given.find("preset");
      name != nullptr && (name->is_null() || is_word(*name, "none") ||
                          !read_choice(*name, preset_names(), Place(problems, "preset")))) {
    given.erase("preset");
  }
  take_max_steps_as_length(given);
  Value own = given;
  std::vector<Value::Entry> edits = take_item_edits(own, given_stack_rules());
  Value stand_in;
  if (given.find("preset") != nullptr) {
    // The preset's lists and its loss follow the table, so changes to those are checked later.
    edits.clear();
    if (const Value* loss = own.find("loss");
        loss != nullptr && loss->is_map() && loss->find("type") == nullptr) {
      own.erase("loss");
    }
    stand_in = adapted_preset(own, {}, {});
  }
  Config config = read_over(stand_in, std::move(own), edits, problems);
  config.given = std::move(given);
  return config;
}

}  // namespace descent
