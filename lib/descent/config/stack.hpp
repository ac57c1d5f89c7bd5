#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "descent/core/problems.hpp"
#include "descent/core/value.hpp"

namespace descent {

/// What stacking must know about the meaning of a config. Either function may be empty.
struct StackRules {
  /// The keys of one type of a section such as "optimizer"; an empty `type` is the section's
  /// default. Gives nullopt if the section has no types, or not this one. `type` is in lower case.
  std::function<std::optional<std::vector<std::string>>(std::string_view section,
                                                        std::string_view type)>
      keys_of;
  /// The settings that a `preset` stands for; null, with a problem reported, for an unknown name.
  /// Without this function `preset` is a key like any other.
  std::function<Value(const Value& name, Problems&)> preset;
};

/// Stacks the preset, the files that `file` extends, the file, and each KEY=VALUE of `overrides`.
/// Maps merge, lists replace, null resets, and a new `type` drops the keys that only the old one
/// had. The result is a map without `extends`, and with `preset` if one was stacked; a key that was
/// reset holds null. An unreadable file or bad syntax throws InputError; other faults go to
/// `problems`.
Value load_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                  const StackRules& rules, Problems& problems);

/// The same with a map in the file's place.
Value stack_config(Value tree, const std::vector<std::string>& overrides, const StackRules& rules,
                   Problems& problems);

/// What `--set` does. It is `set_key`, but another tool's optimizer may stand for several sections.
void apply_override(Value& config, const std::string& key, Value value, const StackRules& rules,
                    Problems& problems);

/// Stacks `value` onto `root` at a key such as "params.0.lr_mult". The index just past a list's
/// end appends.
void set_key(Value& root, std::string_view dotted_key, Value value, const StackRules& rules,
             Problems& problems);

}  // namespace descent
