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

/// What stacking must know about the meaning of a config.
struct StackRules {
  /// The keys of one type of a section such as "optimizer"; an empty `type` is the section's
  /// default. Gives nullopt if the section has no types, or not this one. `type` is in lower case.
  std::function<std::optional<std::vector<std::string>>(std::string_view section,
                                                        std::string_view type)>
      keys_of;
  /// The names of lists that a layer below the config may supply, as a preset does. An override of
  /// an item of such a list waits in the tree for `take_item_edits`, if the config lacks the list.
  std::vector<std::string> lower_lists{};
  /// For a section, keys that stand in for each other. One of them drops those of lower layers.
  std::map<std::string, std::vector<std::string>, std::less<>> alternatives{};
};

/// Stacks the files that `file` extends, the file, and each KEY=VALUE of `overrides`.
/// Maps merge, lists replace, null resets, and a new `type` drops the keys that only the old one
/// had. The result is a map without `extends`; a key that was reset holds null. An unreadable file
/// or bad syntax throws InputError; other faults go to `problems`.
Value load_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                  const StackRules& rules, Problems& problems);

/// The same with a map in the file's place.
Value stack_config(Value tree, const std::vector<std::string>& overrides, const StackRules& rules,
                   Problems& problems);

/// Stacks one more layer on a tree, which may be null.
Value stack_over(Value base, Value layer, const StackRules& rules);

/// Removes the overrides that wait for a lower list, and gives them by their dotted keys.
std::vector<Value::Entry> take_item_edits(Value& tree, const StackRules& rules);

/// What `--set` does. It is `set_key`, but another tool's optimizer may stand for several sections.
void apply_override(Value& config, const std::string& key, Value value, const StackRules& rules,
                    Problems& problems);

/// Stacks `value` onto `root` at a key such as "params.0.lr_mult". The index just past a list's
/// end appends.
void set_key(Value& root, std::string_view dotted_key, Value value, const StackRules& rules,
             Problems& problems);

}  // namespace descent
