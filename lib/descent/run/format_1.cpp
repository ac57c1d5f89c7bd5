#include "descent/run/format_1.hpp"

#include "descent/config/yaml.hpp"
#include "descent/formats/files.hpp"
#include "descent/run/run_folder.hpp"
#include "descent/settings/preset.hpp"
#include "descent/settings/read_config.hpp"

namespace descent {
namespace {

namespace fs = std::filesystem;

/// The settings whose default has changed.
const Value& old_defaults() {
  static const Value defaults =
      Value::map({{"data", Value::map({{"inference", "basic"},
                                       {"max_categories", 1000},
                                       {"group_duplicates", false},
                                       {"weighted_metrics", false}})},
                  {"model", Value::map({{"fresh_encoders", true}, {"extrapolate", false}})},
                  {"train", Value::map({{"refit", false}})},
                  {"sweep", Value::map({{"with_replacement", true}, {"generation", 4}})}});
  return defaults;
}

/// Gives `settings` the values that `source` has for those keys, where it has none.
Value with_changed_keys(Value settings, const Value& source) {
  for (const auto& [section, keys] : old_defaults().entries()) {
    for (const Value::Entry& entry : keys.entries()) {
      const Value* value = setting_in(source, section, entry.key);
      const bool has_section = settings.find(section) != nullptr && settings.at(section).is_map();
      if (value != nullptr && setting_in(settings, section, entry.key) == nullptr &&
          (has_section || section != "sweep")) {
        (has_section ? *settings.find(section) : settings.set(section, Value::map()))
            .set(entry.key, Value(*value).from({}));
      }
    }
  }
  return settings;
}

/// Puts what the preset stood for, as `resolved` has it, in the preset's place.
Value with_old_preset(Value own, const Value& resolved) {
  if (own.find("preset") == nullptr) {
    return own;
  }
  own.erase("preset");
  Value settings = Value::map();
  Problems reported_elsewhere;
  const auto take = [&](const std::string& key, const Value* value) {
    if (value != nullptr) {
      set_key(settings, key, *value, run_stack_rules(), reported_elsewhere);
    }
  };
  for (const char* section : {"model", "loss", "optimizer", "averaging", "params"}) {
    take(section, resolved.find(section));
  }
  take("data.normalize", setting_in(resolved, "data", "normalize"));
  for (const std::string key : {"batch_size", "epochs", "early_stopping", "folds"}) {
    take("train." + key, setting_in(resolved, "train", key));
  }
  for (const auto& [section, value] : own.entries()) {
    take(section, &value);
  }
  return settings.from(own.origin());
}

bool has_old_rules(const Value& settings) {
  const Value* rules = setting_in(settings, "data", "inference");
  return rules != nullptr && is_word(*rules, "basic");
}

/// Null if there is no such file.
Value saved_yaml(const fs::path& file) {
  Problems ignored;
  std::error_code absent;
  return fs::exists(file, absent) ? parse_yaml(read_file(file), std::make_shared<Source>(), ignored)
                                  : Value();
}

/// A run's resolved config; of a sweep, a trial's, with the sweep's own section.
Value resolved_settings_in(const fs::path& folder) {
  Value settings = saved_yaml(folder / "config.yaml");
  for (const fs::path& trial : entries_matching(folder / "trials", {"[0-9]*"})) {
    settings = settings.is_null() ? saved_yaml(trial / "config.yaml") : settings;
  }
  if (const Value sweep = saved_yaml(folder / "sweep.yaml");
      sweep.find("sweep") != nullptr && settings.is_map()) {
    settings.set("sweep", with_changed_keys(sweep, old_defaults()).at("sweep"));
  }
  return settings;
}

Config with_settings_of(const Config& config, const Value& source) {
  Problems problems;
  Config changed = config_from(with_changed_keys(with_old_preset(config.given, source), source),
                               problems, config.start);
  problems.throw_if_any();
  return changed;
}

}  // namespace

Value migrate_settings(Value saved) {
  const bool is_old = saved.is_map() && setting_in(saved, "data", "inference") == nullptr;
  return is_old ? with_changed_keys(std::move(saved), old_defaults()) : saved;
}

Value migrate_given_settings(Value saved, const Value& now) {
  return has_old_rules(now) ? with_changed_keys(with_old_preset(std::move(saved), now), now)
                            : saved;
}

Config config_of_file(Config config, const fs::path& file) {
  const bool is_resolved = is_saved_config(file) ||
                           (fs::is_regular_file(file) && read_file(file).starts_with("# Trial "));
  const bool is_old = is_resolved && setting_in(saved_yaml(file), "data", "inference") == nullptr;
  return is_old ? with_settings_of(config, old_defaults()) : config;
}

Config config_for_folder(Config config, const fs::path& folder) {
  if (const Value saved = migrate_settings(resolved_settings_in(folder)); has_old_rules(saved)) {
    config = with_settings_of(config, saved);
  }
  if (std::error_code absent; fs::exists(folder / initial_model_file_name, absent)) {
    config.initial_copy = folder / initial_model_file_name;
  }
  return config;
}

}  // namespace descent
