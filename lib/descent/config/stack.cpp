#include "descent/config/stack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "descent/config/foreign.hpp"
#include "descent/config/merge.hpp"
#include "descent/config/yaml.hpp"
#include "descent/config/yaml_text.hpp"
#include "descent/core/codec.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/files.hpp"

namespace descent {
namespace {

void place_all_at(Value& value, const Origin& origin) {
  value.from(origin);
  if (value.is_list()) {
    for (Value& item : value.items()) {
      place_all_at(item, origin);
    }
  } else if (value.is_map()) {
    for (Value::Entry& entry : value.entries()) {
      place_all_at(entry.value, origin);
    }
  }
}

std::vector<Value::Entry> read_overrides(const std::vector<std::string>& overrides,
                                         Problems& problems) {
  std::vector<Value::Entry> settings;
  for (const std::string& text : overrides) {
    const Origin origin{std::make_shared<const Source>(Source{"--set " + text, ""})};
    const std::size_t equals = text.find('=');
    const std::string_view yaml =
        equals == std::string::npos ? "" : trim(std::string_view(text).substr(equals + 1));
    // An empty value is more often an unset shell variable than a wish to reset the key.
    if (yaml.empty() || yaml.starts_with('#')) {
      problems.add(origin, "", "expected KEY=VALUE, as in train.epochs=5; KEY=null resets a key");
      continue;
    }
    try {
      Value value = parse_yaml(yaml, origin.source, problems);
      place_all_at(value, origin);
      settings.push_back({std::string(trim(text.substr(0, equals))), std::move(value)});
    } catch (const InputError& error) {
      problems.add({}, "",
                   fmt::format("{}. If the value is text, quote it: --set '{}=\"{}\"'",
                               error.what(), text.substr(0, equals), yaml));
    }
  }
  return settings;
}

Value read_layer(const std::filesystem::path& file, const Origin& named_at, Problems& problems) {
  std::string text;
  try {
    text = read_file(file);
  } catch (const InputError& error) {
    detail::refuse_at(named_at, error.what());
  }
  // The paths of a config that comes through a pipe start at the working folder.
  const bool piped = file == "/dev/stdin" || !std::filesystem::is_regular_file(file);
  const std::string folder = piped ? "" : std::filesystem::absolute(file).parent_path().string();
  const auto source = std::make_shared<const Source>(Source{file.string(), folder});
  Value layer = parse_yaml(text, source, problems);
  if (layer.is_null()) {
    layer = Value::map();
  } else if (!layer.is_map()) {
    detail::refuse_at(layer.origin(),
                      "a config is made of lines like `key: value`, got " + layer.describe());
  }
  return layer.from({source});
}

/// Removes the key from the map, and gives its value.
std::optional<Value> take_entry(Value& map, std::string_view key) {
  const Value* found = map.find(key);
  std::optional<Value> value = found != nullptr ? std::optional(*found) : std::nullopt;
  map.erase(key);
  return value;
}

/// Removes the settings of the key, and gives the last one's value.
std::optional<Value> take_override(std::vector<Value::Entry>& settings, std::string_view key) {
  std::optional<Value> last;
  for (const Value::Entry& setting : settings) {
    if (setting.key == key) {
      last = setting.value;
    }
  }
  std::erase_if(settings, [key](const Value::Entry& setting) { return setting.key == key; });
  return last;
}

void check_chain(const std::vector<std::string>& chain, const Origin& origin) {
  constexpr std::size_t longest = 32;
  const auto is_last = [&chain](const std::string& file) {
    std::error_code missing;
    return std::filesystem::equivalent(file, chain.back(), missing);
  };
  if (std::ranges::count_if(chain, is_last) > 1) {
    detail::refuse_at(origin, "extends: these files make a loop: " + join(chain, " -> "));
  }
  if (chain.size() > longest) {
    detail::refuse_at(origin, fmt::format("extends: the chain is over {} files long", longest));
  }
}

/// Appends all that the layer extends, the lowest first, and then the layer. `chain` has the files
/// that led to it, and last its own.
void add_layers(Value layer, std::vector<std::string> chain, std::vector<Value>& layers,
                std::set<std::filesystem::path>& stacked, Problems& problems) {
  const Value bases = take_entry(layer, "extends").value_or(Value());
  std::vector<std::filesystem::path> paths;
  if (!bases.is_null()) {
    Codec<decltype(paths)>::read(bases, paths, Place(problems, "extends"));
  }
  std::erase(paths, "");
  for (const std::filesystem::path& path : paths) {
    chain.push_back(path.string());
    check_chain(chain, bases.origin());
    // A base that two files share goes under both, so that it does not undo the first of them.
    if (stacked.insert(path).second) {
      add_layers(read_layer(path, bases.origin(), problems), chain, layers, stacked, problems);
    }
    chain.pop_back();
  }
  layers.push_back(std::move(layer));
}

/// The file and all that it extends, the lowest first. `other_base` replaces the file's own.
std::vector<Value> read_layers(const std::filesystem::path& file,
                               const std::optional<Value>& other_base, Problems& problems) {
  Value top = read_layer(file, {}, problems);
  if (other_base) {
    top.set("extends", *other_base);
  }
  std::vector<Value> layers;
  std::set<std::filesystem::path> stacked;
  add_layers(std::move(top), {file.string()}, layers, stacked, problems);
  return layers;
}

Value stack_layers(std::vector<Value> layers, std::vector<Value::Entry> settings,
                   const StackRules& rules, Problems& problems) {
  const Origin whole_file = layers.back().origin();

  Value config;
  for (Value& layer : layers) {
    translate_foreign_optimizers(layer, Place(problems));
    detail::merge(config, std::move(layer), "", rules);
  }
  config.from(whole_file);
  for (auto& [key, value] : settings) {
    apply_override(config, key, std::move(value), rules, problems);
  }
  return config;
}

}  // namespace

Value stack_over(Value base, Value layer, const StackRules& rules) {
  const Origin origin = layer.origin();
  detail::merge(base, std::move(layer), "", rules);
  return base.from(origin);
}

void apply_override(Value& config, const std::string& key, Value value, const StackRules& rules,
                    Problems& problems) {
  const std::size_t dot = key.rfind('.');
  const std::string parent = dot == std::string::npos ? "" : key.substr(0, dot);
  const std::string prefix = dot == std::string::npos ? "" : parent + ".";
  if (parent == "params") {
    translate_foreign_optimizers(value, Place(problems, key));
  }
  Value sections = Value::map({{key.substr(prefix.size()), std::move(value)}});
  translate_foreign_optimizers(sections, Place(problems, parent));
  for (auto& [name, section] : sections.entries()) {
    set_key(config, prefix + name, std::move(section), rules, problems);
  }
}

Value load_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                  const StackRules& rules, Problems& problems) {
  std::vector<Value::Entry> settings = read_overrides(overrides, problems);
  std::vector<Value> layers = read_layers(file, take_override(settings, "extends"), problems);
  return stack_layers(std::move(layers), std::move(settings), rules, problems);
}

Value stack_config(Value tree, const std::vector<std::string>& overrides, const StackRules& rules,
                   Problems& problems) {
  return stack_layers({std::move(tree)}, read_overrides(overrides, problems), rules, problems);
}

}  // namespace descent
