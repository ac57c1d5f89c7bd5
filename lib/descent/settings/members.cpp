#include "descent/settings/members.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/config/difference.hpp"
#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/model/task_losses.hpp"
#include "descent/settings/read_config.hpp"

namespace descent {
namespace {

/// Whether a key decides what the members share: the rows, their folds, the machine or the run.
bool is_shared(const std::string& key) {
  static const std::vector<std::string> shared{
      "data*",         "train.fold*",      "train.refit",     "train.threads", "train.device",
      "train.workers", "train.time_limit", "train.max_steps", "model.init_*",  "ensemble*",
      "model.fresh_*", "sweep*",           "expect*",         "checkpoint*",   "calibration",
      "decision*",     "model.monotone*",  "preset",          "extends",       "distill*"};
  static const std::vector<std::string> own{"data.normalize", "data.min_category_rows",
                                            "data.max_categories", "data.text_*", "data.generate*"};
  const auto matches = [&](const std::string& glob) { return glob_matches(glob, key); };
  return std::ranges::any_of(shared, matches) && std::ranges::none_of(own, matches);
}

/// So that two members that are listed alike still differ.
std::int64_t seed_of_member(std::int64_t seed, std::size_t index) {
  return index == 0 ? seed
                    : static_cast<std::int64_t>(Random(seed, "member").fork(index).bits() >> 33U);
}

/// The same config for one member, which is not to do what is meant for the whole.
RunConfig as_member(RunConfig config, std::size_t index) {
  config.seed = seed_of_member(config.seed, index);
  config.ensemble.reset();
  return config;
}

/// Merges the item at `key` over `tree`, which stands for the config.
Config merged(const Config& config, Value tree, const std::string& key, const Value& item,
              Problems& problems) {
  if (!item.is_map()) {
    config.report(problems, key,
                  "expected a map of settings, or {} to change none; got " + item.describe());
    return config;
  }
  tree.erase("ensemble");
  if (sets_length(item)) {
    apply_override(tree, "train.schedule_epochs", Value(), run_stack_rules(), problems);
  }
  for (const Value settings = flatten(item); const auto& [name, value] : settings.entries()) {
    // An empty section would reset its shared keys.
    if (is_shared(name) || (value.is_null() && (name == "train" || name == "model"))) {
      problems.add(value.origin(), fmt::format("{}.{}", key, name),
                   key == "distill" ? "the student must share this; set it outside `distill`"
                                    : "all members must share this; set it outside the ensemble");
      return config;
    }
  }
  for (const auto& [section, value] : item.entries()) {
    apply_override(tree, section, value, run_stack_rules(), problems);
  }
  Config member = config;
  member.run = read_settings(tree, problems).run;
  if (output_form_of(member.run.loss) != output_form_of(config.run.loss)) {
    config.report(problems, key + ".loss",
                  "its outputs would mean something else than the ensemble's; set this loss "
                  "outside the ensemble");
  }
  member.tree = std::move(tree);
  member.run.data.validation = config.run.data.validation;
  member.run.data.format = config.run.data.format;
  return member;
}

/// A section whose type changes is given whole, as it keeps the shared keys of the type below it.
Value changes_from(const Value& base, const Value& changed) {
  const Value* type = changed.find("type");
  if (!base.is_map() || !changed.is_map() || (type != nullptr && *type != base.at("type"))) {
    return changed;
  }
  Value changes = Value::map();
  for (const auto& [key, value] : changed.entries()) {
    if (const Value* before = base.find(key); before == nullptr || *before != value) {
      changes.set(key, before != nullptr ? changes_from(*before, value) : value);
    }
  }
  for (const Value::Entry& entry : base.entries()) {
    if (changed.find(entry.key) == nullptr) {
      changes.set(entry.key, Value());
    }
  }
  return changes;
}

/// A student starts from random weights and sees many rows with exact targets. So it takes none of
/// the settings that train its teacher, such as frozen layers or a low rate, and is hardly
/// regularized.
Value student_recipe() {
  return Value::map(
      {{"model", Value::map({{"dropout", 0}})},
       {"optimizer", Value::map({{"type", "adamw"},
                                 {"learning_rate", 0.008},
                                 {"weight_decay", 0.01},
                                 {"beta2", 0.99}})},
       {"schedule", Value::map({{"type", "cosine"}, {"end_factor", 0.05}, {"warmup_steps", "1%"}})},
       {"train", Value::map({{"batch_size", 256}, {"epochs", 10}})}});
}

Value without_recipe(Value tree) {
  for (const Value recipe = to_value(Recipe()); const Value::Entry& entry : recipe.entries()) {
    tree.erase(entry.key);
  }
  if (Value* train = tree.find("train"); train != nullptr && train->is_map()) {
    for (const char* key :
         {"accumulate", "batch_size", "early_stopping", "epochs", "schedule_epochs", "steps"}) {
      train->erase(key);
    }
  }
  return tree;
}

}  // namespace

bool sets_length(const Value& settings) {
  return setting_in(settings, "train", "epochs") != nullptr ||
         setting_in(settings, "train", "steps") != nullptr;
}

std::vector<Config> listed_members(const Config& config, Problems& problems) {
  if (!config.run.ensemble) {
    return {config};
  }
  std::vector<Config> members;
  members.reserve(config.run.ensemble->members.size());
  for (std::size_t index = 0; index < config.run.ensemble->members.size(); ++index) {
    Value tree = config.tree;
    tree.set("seed", seed_of_member(config.run.seed, index));
    members.push_back(merged(config, std::move(tree), fmt::format("ensemble.members.{}", index),
                             config.run.ensemble->members[index], problems));
  }
  return members;
}

Value student_settings(const Value& distill) {
  return distill.is_map() ? stack_over(student_recipe(), distill, run_stack_rules()) : distill;
}

Config student_of(const Config& config, Problems& problems) {
  const Value& item = *config.run.distill;
  if (config.run.train.time_limit ||
      (item.is_map() && setting_in(item, "train", "time_limit") != nullptr)) {
    config.report(problems, "distill",
                  "this cannot keep to train.time_limit; first train without distill, and then run "
                  "the saved config.yaml with --resume and with distill");
    return config;
  }
  if (item.is_map() && item.find("loss") != nullptr) {
    config.report(problems, "distill.loss",
                  "the student's loss is its distance from the teacher's outputs; remove this");
    return config;
  }
  if (item.is_map() && setting_in(item, "train", "early_stopping") != nullptr) {
    config.report(problems, "distill.train.early_stopping",
                  "a student trains for all of its epochs; remove this");
  }
  Config student =
      merged(config, without_recipe(config.tree), "distill", student_settings(item), problems);
  student.run.model = {.architecture = student.run.model.architecture,
                       .monotone = config.run.model.monotone,
                       .init_from = {},
                       .init_skip = {},
                       .init_member = {}};
  return student;
}

void record_members(RunConfig& resolved, const std::vector<Config>& members) {
  for (std::size_t index = 0; resolved.ensemble && index < members.size(); ++index) {
    resolved.ensemble->members[index] =
        changes_from(to_value(as_member(resolved, index)),
                     to_value(resolved_for(members[index].run, resolved.data.task)));
  }
}

void drop_unmatched_params(const RunConfig& whole, const Network& network, RunConfig& member) {
  if (to_value(whole.recipe.params) != to_value(member.recipe.params)) {
    return;
  }
  std::erase_if(member.recipe.params, [names = network.parameter_names()](const ParamSpec& spec) {
    return std::ranges::none_of(names,
                                [&](const auto& name) { return glob_matches(spec.match, name); });
  });
}

}  // namespace descent
