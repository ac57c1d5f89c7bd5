#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <utility>

#include "descent/config/merge.hpp"
#include "descent/config/stack.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

using KeyPath = std::span<const std::string>;

std::optional<std::size_t> as_index(const std::string& name) {
  std::size_t index = 0;
  const char* end = name.data() + name.size();
  const auto result = std::from_chars(name.data(), end, index);
  return result.ec == std::errc() && result.ptr == end ? std::optional(index) : std::nullopt;
}

/// A key may itself hold dots, as those of `sweep.parameters` do. Takes the longest key that the
/// map has off the front of the path, or else one name.
std::string take_key(const Value& map, KeyPath& path) {
  for (std::size_t count = path.size();; --count) {
    const KeyPath names = path.first(count);
    std::string key = join({names.begin(), names.end()}, ".");
    if (count == 1 || map.find(key) != nullptr) {
      path = path.subspan(count);
      return key;
    }
  }
}

/// Carries one value down a path of keys and indices.
class KeySetter {
 public:
  KeySetter(Value value, const StackRules& rules, Place place)
      : value_(std::move(value)), rules_(&rules), place_(std::move(place)) {}

  void set(Value& node, KeyPath path, const std::string& section) const {
    const auto index = as_index(path.front());
    const bool has_named_keys =
        node.is_map() && (section.empty() || !detail::has_types(section, *rules_));
    if (index && !has_named_keys) {
      set_item(node, *index, path.subspan(1), section);
    } else if (node.is_list()) {
      place_.report(value_, fmt::format("{} is a list; name an item by its index, as in {}.0.{}",
                                        quote(section), section, path.front()));
    } else {
      set_entry(node, path, section);
    }
  }

 private:
  void set_entry(Value& node, KeyPath path, const std::string& section) const {
    const std::string key = take_key(node, path);
    Value over = Value::map().from(value_.origin());
    if (path.empty()) {
      over.set(key, value_);
    }
    // Even an empty map makes a map of a node that is none yet.
    detail::merge(node, std::move(over), section, *rules_);
    if (!path.empty()) {
      // A waiting edit of a lower list is a map whose keys are indices.
      const bool waits = as_index(path.front()) && std::ranges::count(rules_->lower_lists, key) > 0;
      Value* child = node.find(key);
      set(child != nullptr ? *child : node.set(key, waits ? Value::map() : Value()), path, key);
    }
  }

  void set_item(Value& node, std::size_t index, KeyPath rest, const std::string& section) const {
    if (node.is_null() && rest.empty()) {
      // Its default may have other items, which a list of just this one would silently drop.
      place_.report(value_, fmt::format("the config has no list {}; set all of it, as in [1, 2]",
                                        quote(section)));
      return;
    }
    Value list = as_list(node);
    std::vector<Value>& items = list.items();
    if (index > items.size()) {
      place_.report(value_,
                    fmt::format("{} has no item {}; its length is {} and indices start at 0",
                                quote(section), index, items.size()));
      return;
    }
    items.resize(std::max(items.size(), index + 1));
    if (rest.empty()) {
      detail::merge(items[index], value_, section, *rules_);
    } else {
      set(items[index], rest, section);
    }
    node = std::move(list);
  }

  /// A lone item stands for a list of one.
  Value as_list(const Value& node) const {
    if (node.is_null()) {
      return Value::list().from(value_.origin());
    }
    return node.is_list() ? node : Value::list({node}).from(node.origin());
  }

  Value value_;
  const StackRules* rules_;
  Place place_;
};

void move_item_edits(Value& map, const std::string& prefix, const StackRules& rules,
                     std::vector<Value::Entry>& edits) {
  const auto holds_edits = [&](const Value::Entry& entry) {
    const auto is_index = [](const Value::Entry& item) { return as_index(item.key).has_value(); };
    return entry.value.is_map() && !entry.value.entries().empty() &&
           std::ranges::count(rules.lower_lists, entry.key) > 0 &&
           std::ranges::all_of(entry.value.entries(), is_index);
  };
  for (Value::Entry& entry : map.entries()) {
    if (!holds_edits(entry)) {
      if (entry.value.is_map()) {
        move_item_edits(entry.value, prefix + entry.key + '.', rules, edits);
      }
      continue;
    }
    for (auto [index, item] : entry.value.entries()) {
      const std::string key = prefix + entry.key + '.' + index;
      std::vector<Value::Entry> inner;
      if (item.is_map()) {
        move_item_edits(item, key + '.', rules, inner);
      }
      edits.push_back({key, std::move(item)});
      std::ranges::move(inner, std::back_inserter(edits));
    }
  }
  std::erase_if(map.entries(), holds_edits);
}

}  // namespace

std::vector<Value::Entry> take_item_edits(Value& tree, const StackRules& rules) {
  std::vector<Value::Entry> edits;
  move_item_edits(tree, "", rules, edits);
  return edits;
}

void set_key(Value& root, std::string_view dotted_key, Value value, const StackRules& rules,
             Problems& problems) {
  constexpr std::size_t longest_path = 32;
  const std::vector<std::string> path = split(dotted_key, '.');
  if (path.size() > longest_path || std::ranges::any_of(path, &std::string::empty) ||
      dotted_key.find('[') != std::string_view::npos) {
    problems.add(value.origin(), "",
                 quote(dotted_key) + " is no key; write one like seed or params.0.lr_mult");
    return;
  }
  KeySetter(std::move(value), rules, Place(problems, std::string(dotted_key))).set(root, path, "");
}

}  // namespace descent
