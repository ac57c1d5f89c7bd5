#include "descent/settings/read_config.hpp"

#include "descent/config/yaml.hpp"
#include "descent/settings/config_checks.hpp"
#include "descent/settings/members.hpp"
#include "descent/settings/preset.hpp"
#include "descent/settings/stored_config.hpp"
#include "descent/table/sources.hpp"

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

bool has_sound_data(const Value& tree) {
  Problems problems;
  read_section<DataOptions>(tree, "data", problems);
  return problems.count() == 0;
}

}  // namespace

StackRules run_stack_rules() {
  return {.keys_of = keys_of_section, .alternatives = {{"train", {"epochs", "steps"}}}};
}

StackRules given_stack_rules() {
  StackRules rules = run_stack_rules();
  rules.lower_lists = {"hidden", "params", "members"};
  return rules;
}

Config read_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                   Start start) {
  Problems problems;
  Config config =
      config_from(without_stored_keys(load_config(file, overrides, given_stack_rules(), problems)),
                  problems, start);
  problems.throw_if_any();
  return config;
}

Config config_of_map(Value map, const std::vector<std::string>& overrides, Start start) {
  Problems problems;
  Config config = config_from(
      stack_config(std::move(map), overrides, given_stack_rules(), problems), problems, start);
  problems.throw_if_any();
  return config;
}

Config parse_config(const std::string& yaml, const std::vector<std::string>& overrides) {
  Problems problems;
  Value map = parse_yaml(yaml, std::make_shared<Source>(Source{"the config", {}}), problems);
  problems.throw_if_any();
  return config_of_map(std::move(map), overrides);
}

Config config_for_frames(Value map, Frames frames) {
  Problems problems;
  std::vector<std::string> stand_ins{"data.train=frame", "data.validation=frame"};
  stand_ins.resize(frames.validation ? 2 : 1);
  Value tree = stack_config(std::move(map), stand_ins, given_stack_rules(), problems);
  Config config = config_from(std::move(tree), problems, Start::fresh, std::move(frames));
  problems.throw_if_any();
  return config;
}

Config config_from(Value tree, Problems& problems, Start start, Frames frames) {
  Config config = read_given_settings(std::move(tree), problems);
  if (problems.count() == 0) {
    listed_members(config, problems);
    if (config.run.distill && problems.count() == 0) {
      student_of(config, problems);
    }
  }
  config.start = start;
  config.run.data.frame = std::move(frames.train);
  config.run.data.validation_frame = std::move(frames.validation);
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
