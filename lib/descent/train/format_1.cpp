#include "descent/train/format_1.hpp"

#include "descent/config/yaml.hpp"
#include "descent/formats/files.hpp"
#include "descent/train/run_folder.hpp"

namespace descent {
namespace {

constexpr std::int64_t max_categories_of_format_1 = 1000;

/// A run's resolved config; of a sweep, a trial's. Null if there is none.
Value resolved_settings_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> runs = entries_matching(folder / "trials", {"[0-9]*"});
  runs.insert(runs.begin(), folder);
  for (const std::filesystem::path& run : runs) {
    if (std::error_code absent; std::filesystem::exists(run / "config.yaml", absent)) {
      Problems ignored;
      return parse_yaml(read_file(run / "config.yaml"), std::make_shared<Source>(), ignored);
    }
  }
  return {};
}

}  // namespace

Value migrate_settings(Value saved) {
  if (Value* data = saved.find("data"); data != nullptr && data->is_map()) {
    if (setting_in(saved, "data", "inference") == nullptr) {
      data->set("inference", name_of(InferenceRules::basic));
    }
    if (setting_in(saved, "data", "max_categories") == nullptr) {
      data->set("max_categories", max_categories_of_format_1);
    }
  }
  return saved;
}

Config config_for_folder(Config config, const std::filesystem::path& folder) {
  const Value saved = migrate_settings(resolved_settings_in(folder));
  const Value* rules = setting_in(saved, "data", "inference");
  if (rules != nullptr && is_word(*rules, name_of(InferenceRules::basic))) {
    config.tree = migrate_settings(std::move(config.tree));
    const Value& data = config.tree.at("data");
    config.run.data.inference = from_value<InferenceRules>(data.at("inference"));
    config.run.data.max_categories = from_value<std::int64_t>(data.at("max_categories"));
  }
  return config;
}

}  // namespace descent
