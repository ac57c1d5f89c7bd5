#include "descent/train/read_config.hpp"

#include <limits>

#include "descent/nn/network.hpp"
#include "descent/table/sources.hpp"
#include "descent/train/config_checks.hpp"
#include "descent/train/preset.hpp"

namespace descent {
namespace {

using KeyList = std::optional<std::vector<std::string>>;

template <class Kind>
KeyList keys_of_type(std::string_view type) {
  const Kind fallback;
  for (Kind known : Kind::registry().defaults()) {
    if (known.type() == (type.empty() ? fallback.type() : type)) {
      Options options;
      known.declare(options);
      return options.keys();
    }
  }
  return std::nullopt;
}

KeyList keys_of_section(std::string_view section, std::string_view type) {
  static const std::map<std::string_view, KeyList (*)(std::string_view)> typed_sections{
      {"optimizer", keys_of_type<Rule>},
      {"schedule", keys_of_type<Schedule>},
      {"momentum_schedule", keys_of_type<Schedule>},
      {"regularizer", keys_of_type<Regularizer>},
      {"constraint", keys_of_type<Constraint>},
      {"number_embedding", keys_of_type<NumberEmbedding>},
      {"init", keys_of_type<Initializer>},
      {"loss", keys_of_type<Loss>}};
  const auto found = typed_sections.find(section);
  return found == typed_sections.end() ? std::nullopt : found->second(type);
}

/// One section by itself. What is faulty keeps its default.
template <class Section>
Section read_section(const Value& tree, std::string_view name, Problems& problems) {
  Section section;
  const Value* given = tree.find(name);
  Codec<Section>::read(given != nullptr ? *given : Value::map(), section, Place(problems));
  return section;
}

bool has_sound_data(const Value& tree) {
  Problems problems;
  read_section<DataOptions>(tree, "data", problems);
  return problems.count() == 0;
}

/// Folds take the place of `data.validation`, so with them it defaults to none.
void read_run(Config& config, Problems& problems) {
  RunConfig& run = config.run;
  const Value* folds = setting_in(config.tree, "train", "folds");
  const bool has_folds = folds != nullptr && folds->is_number() && folds->number() != 0;
  if (has_folds) {
    run.data.validation = {};
  }
  Value settings = config.tree;
  settings.erase("preset");
  Codec<RunConfig>::read(settings, run, Place(problems));
  if (!has_folds) {
    run.train.folds.reset();
  } else if (!run.data.validation.empty()) {
    config.report(problems, "data.validation",
                  "train.folds takes the place of the validation rows; remove one of the two, or "
                  "set it to 0");
  }
}

StackRules stack_rules_for(const TableFacts& table) {
  return {.keys_of = keys_of_section, .preset = [table](const Value& name, Problems& problems) {
            return preset_settings(name, table, problems);
          }};
}

/// Until the data is encoded, the network is taken to have a column of any number of categories.
Network stand_in_network(const Architecture& architecture, std::size_t numbers) {
  constexpr std::size_t many = std::numeric_limits<std::int32_t>::max();
  return {architecture, {.numbers = numbers, .categories = {many}, .targets = 1, .outputs = 1}};
}

Config config_for_table(Value tree, const TableFacts& table, Problems& problems) {
  Config config{.run = {}, .tree = std::move(tree)};
  if (config.tree.find("preset") != nullptr) {
    yield_to_own_split(config.tree);
    Problems told_below;
    const auto model = read_section<ModelOptions>(config.tree, "model", told_below);
    drop_unmatched_entries(config.tree,
                           stand_in_network(model.architecture, table.numbers).parameter_names());
  }
  read_run(config, problems);
  return config;
}

}  // namespace

StackRules run_stack_rules() { return stack_rules_for({}); }

Config fit_preset(const Config& config, const Table& table) {
  if (config.tree.find("preset") == nullptr) {
    return config;
  }
  Problems problems;
  const TableFacts facts = facts_of(table);
  Value own = without_preset(config.tree);
  renew_preset(own, preset_settings(config.tree.at("preset"), facts, problems));
  Value tree = stack_config(std::move(own), {}, stack_rules_for(facts), problems);
  yield_to_groups(tree, table, config.run.data);
  Config fitted = config_for_table(std::move(tree), facts, problems);
  problems.throw_if_any();
  fitted.begun = config.begun;
  return fitted;
}

Config read_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                   Begun begun) {
  Problems problems;
  Config config =
      config_from(load_config(file, overrides, run_stack_rules(), problems), problems, begun);
  problems.throw_if_any();
  return config;
}

Config config_of_map(Value map, const std::vector<std::string>& overrides) {
  Problems problems;
  Config config =
      config_from(stack_config(std::move(map), overrides, run_stack_rules(), problems), problems);
  problems.throw_if_any();
  return config;
}

Config config_from(Value tree, Problems& problems, Begun begun) {
  // The preset's loss follows the task, so options for it are checked only once that is known.
  Value checked_now = tree;
  const Value* loss = tree.find("loss");
  const bool loss_waits = tree.find("preset") != nullptr && loss != nullptr && loss->is_map() &&
                          loss->find("type") == nullptr;
  if (loss_waits) {
    checked_now.erase("loss");
  }
  Config config = config_for_table(std::move(checked_now), {}, problems);
  if (loss_waits) {
    config.tree.set("loss", *loss);
  }
  config.begun = begun;
  check_files_exist(config, problems);
  check_against_network(config, stand_in_network(config.run.model.architecture, 1), problems);
  check_against_task(config, config.run.data.task, problems);
  // A sound config learns of wrong column names when its data is loaded.
  if (problems.count() > 0 && has_sound_data(config.tree)) {
    check_column_names(config.run.data, config.tree, problems);
  }
  return config;
}

}  // namespace descent
