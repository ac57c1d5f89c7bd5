#include "descent/run/migration.hpp"

#include "descent/config/yaml.hpp"
#include "descent/formats/files.hpp"
#include "descent/run/resume.hpp"
#include "descent/run/run_folder.hpp"
#include "descent/settings/preset.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/settings/stored_config.hpp"

namespace descent {
namespace {

namespace fs = std::filesystem;

/// The settings whose default has changed since version 1.
const Value& defaults_of_format_1() {
  static const Value defaults =
      Value::map({{"data", Value::map({{"max_categories", 1000},
                                       {"group_duplicates", false},
                                       {"weighted_metrics", false}})},
                  {"model", Value::map({{"fresh_encoders", true}, {"extrapolate", false}})},
                  {"train", Value::map({{"refit", false}})}});
  return defaults;
}

/// Gives `settings` the values that `source` has for those keys, where it has none.
Value with_changed_keys(Value settings, const Value& source) {
  for (const auto& [section, keys] : defaults_of_format_1().entries()) {
    for (const Value::Entry& entry : keys.entries()) {
      const Value* value = setting_in(source, section, entry.key);
      const bool has_section = settings.find(section) != nullptr && settings.at(section).is_map();
      if (value != nullptr && setting_in(settings, section, entry.key) == nullptr) {
        (has_section ? *settings.find(section) : settings.set(section, Value::map()))
            .set(entry.key, Value(*value).from({}));
      }
    }
  }
  return settings;
}

/// Puts what version 1's preset stood for, as `resolved` has it, in the preset's place.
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

/// Version 1 saved none of the keys that came later.
bool is_written_by_format_1(const Value& stored) {
  return setting_in(stored, "data", "weighted_metrics") == nullptr;
}

/// Of a run, or of a sweep's first trial. Null if none has begun.
Value first_stored_settings(const fs::path& folder) {
  Value settings = stored_settings(folder);
  for (const fs::path& trial : entries_matching(folder / "trials", {"[0-9]*"})) {
    settings = settings.is_null() ? stored_settings(trial) : settings;
  }
  return settings;
}

/// Version 1's random search always did, and version 2 had a key for it.
bool draws_with_replacement(const fs::path& sweep_file) {
  Problems ignored;
  const Value saved = parse_yaml(read_file(sweep_file), std::make_shared<Source>(), ignored);
  const Value* key = setting_in(saved, "sweep", "with_replacement");
  return key != nullptr ? key->boolean() : setting_in(saved, "sweep", "generation") == nullptr;
}

/// Given settings with every default and the preset's stand-in spelt out.
Value spelt_out(const Value& given) {
  Problems ignored;
  const Config config = read_given_settings(given, ignored);
  Value all = to_value(with_preset(config, preset_for(config, {}, {}), ignored).run);
  all.set("preset", given.find("preset") != nullptr ? given.at("preset") : Value());
  return all;
}

}  // namespace

RunConfig migrate_settings(Value saved) {
  if (is_written_by_format_1(saved)) {
    saved = with_changed_keys(std::move(saved), defaults_of_format_1());
  }
  auto config = from_value<RunConfig>(without_stored_keys(std::move(saved)));
  config.train.epochs = config.train.steps ? std::nullopt : config.train.epochs;
  return config;
}

std::pair<Value, Value> comparable_sweep_settings(Value saved, Value now, int format) {
  saved = without_stored_keys(std::move(saved));
  now = without_stored_keys(std::move(now));
  if (format == current_format) {
    return {saved, now};
  }
  if (Value* data = saved.find("data")) {
    data->erase("inference");
  }
  if (now.find("preset") == nullptr) {
    saved = with_old_preset(std::move(saved), now);
  }
  // Those versions saved some of the user's keys in the form that stacking on the preset gave them.
  return {spelt_out(format == 1 ? with_changed_keys(std::move(saved), now) : saved),
          spelt_out(now)};
}

std::vector<Value> members_in(const Value& stored) {
  const Value* members = setting_in(stored, "ensemble", "members");
  return members != nullptr ? from_value<std::vector<Value>>(*members) : std::vector<Value>();
}

Config config_for_folder(Config config, const fs::path& folder) {
  const Value stored = first_stored_settings(folder);
  const int format = stored.is_null() ? current_format : format_of_stored(stored);
  if (format == 1) {
    const Value resolved = to_value(migrate_settings(stored));
    // Only version 1's own preset had no ensemble and no text.
    const bool has_old_preset = !resolved.at("data").at("detect_text").boolean();
    Problems problems;
    config = config_from(
        with_changed_keys(has_old_preset ? with_old_preset(config.given, resolved) : config.given,
                          resolved),
        problems, config.start);
    problems.throw_if_any();
  }
  config.run.data.format = format;
  if (!stored.is_null()) {
    const DataOptions data = migrate_settings(stored).data;
    config.sample_sizes = {data.max_text_bytes, data.max_validation_rows};
    config.stored_members = members_in(stored);
  }
  std::error_code absent;
  if (config.run.sweep && fs::exists(folder / "sweep.yaml", absent)) {
    SweepOptions& sweep = *config.run.sweep;
    sweep.with_replacement = draws_with_replacement(folder / "sweep.yaml");
    // A saved grid has its size as `trials`, which is not meant to keep it from growing.
    if (sweep.method == SweepMethod::grid && sweep.trials < SweepOptions::largest_grid) {
      sweep.trials.reset();
    }
  }
  if (fs::exists(folder / initial_model_file_name, absent)) {
    config.initial_copy = folder / initial_model_file_name;
  }
  return config;
}

}  // namespace descent
