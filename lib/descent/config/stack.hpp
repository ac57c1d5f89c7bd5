#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "descent/core/problems.hpp"
#include "descent/core/value.hpp"

namespace descent {

/// Stacking merges the layers of a config: its files, overrides and preset. These rules are what it
/// must know about the meaning of the keys.
struct StackRules {
  /// Returns the keys of one type of a section such as "optimizer". `type` is in lower case, and is
  /// empty for the section's default type. Returns nullopt if the section has no types, or not this
  /// one.
  std::function<std::optional<std::vector<std::string>>(std::string_view section,
                                                        std::string_view type)>
      keys_of;
  /// The names of lists that a lower layer, such as a preset, may supply. If the config lacks such
  /// a list, an override of one of its items stays in the tree until `take_item_edits` collects it.
  std::vector<std::string> lower_lists{};
  /// For each section, the keys that are alternatives to each other. Setting one of them drops the
  /// others from lower layers.
  std::map<std::string, std::vector<std::string>, std::less<>> alternatives{};
};

/// Stacks the files that `file` extends, the file, and each KEY=VALUE of `overrides`.
/// Maps merge, lists replace, null resets, and a new `type` drops the keys that only the old one
/// had. The result is a map without `extends`; a key that was reset holds null. An unreadable file
/// or bad syntax throws InputError; other faults go to `problems`.
Value load_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                  const StackRules& rules, Problems& problems);

/// Like `load_config`, but takes a map instead of a file.
Value stack_config(Value tree, const std::vector<std::string>& overrides, const StackRules& rules,
                   Problems& problems);

/// Stacks one more layer on a tree, which may be null.
Value stack_over(Value base, Value layer, const StackRules& rules);

/// Removes the overrides that were waiting for one of the `lower_lists`, and returns them with
/// their dotted keys.
std::vector<Value::Entry> take_item_edits(Value& tree, const StackRules& rules);

/// Applies one `--set`. It works like `set_key`, except that a Keras or TF.js optimizer may set
/// several sections.
void apply_override(Value& config, const std::string& key, Value value, const StackRules& rules,
                    Problems& problems);

/// Stacks `value` onto `root` at a key such as "params.0.lr_mult". The index just past a list's
/// end appends.
void set_key(Value& root, std::string_view dotted_key, Value value, const StackRules& rules,
             Problems& problems);

}  // namespace descent
