#include "descent/config/yaml_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "descent/config/yaml_text.hpp"
#include "descent/core/text.hpp"

namespace descent::detail {

void YamlTree::add_scalar(Value scalar, bool plain, std::size_t anchor) {
  const std::string spelling = scalar.is_null() ? "" : scalar.text();
  add({.value = std::move(scalar),
       .is_merge_key = plain && spelling == "<<",
       .weight = 1 + spelling.size() / sizeof(Value)},
      anchor);
}

void YamlTree::add_alias(std::size_t anchor, const Origin& origin) {
  constexpr std::size_t max_copied = 100'000;
  const auto found = anchors_.find(anchor);
  if (found == anchors_.end()) {
    refuse_at(origin, "this alias stands inside its own anchor, which makes a loop");
  }
  copied_weight_ += found->second.weight;
  if (copied_weight_ > max_copied) {
    refuse_at(origin, fmt::format("aliases expand to more than {} values; use fewer",
                                  format_count(max_copied)));
  }
  check_depth(found->second.depth, origin);
  Node copy = found->second;
  copy.value.from(origin);
  add(std::move(copy), 0);
}

void YamlTree::open(Value collection, bool bracketed, std::size_t anchor) {
  check_depth(1, collection.origin());
  open_.push_back({.node = {.value = std::move(collection), .depth = 1},
                   .bracketed = bracketed,
                   .anchor = anchor});
}

void YamlTree::close() {
  Collection done = std::move(open_.back());
  open_.pop_back();
  // A map's own keys win over merged ones, and an earlier merge over a later one.
  for (Value& source : done.merged) {
    for (Value::Entry& entry : source.entries()) {
      if (done.key_lines.emplace(entry.key, 0).second) {
        done.node.value.entries().push_back(std::move(entry));
      }
    }
  }
  add(std::move(done.node), done.anchor);
}

void YamlTree::report(const Origin& origin, std::string_view message) const {
  std::vector<std::string> path;
  for (const Collection& level : open_) {
    if (level.node.value.is_list()) {
      path.push_back(std::to_string(level.node.value.items().size()));
    } else if (level.key && level.key->value.is_scalar()) {
      path.push_back(level.key->value.text());
    }
  }
  problems_->add(origin, join(path, "."), message);
}

bool YamlTree::expects_bracketed_key() const {
  return open_bracket_line() > 0 && open_.back().node.value.is_map() && !open_.back().key;
}

int YamlTree::open_bracket_line() const {
  return !open_.empty() && open_.back().bracketed ? open_.back().node.value.origin().line : 0;
}

void YamlTree::add(Node node, std::size_t anchor) {
  if (anchor != 0) {
    anchors_[anchor] = node;
  }
  if (open_.empty()) {
    root_ = std::move(node.value);
    return;
  }
  Collection& parent = open_.back();
  parent.node.weight += node.weight;
  parent.node.depth = std::max(parent.node.depth, node.depth + 1);
  if (parent.node.value.is_list()) {
    parent.node.value.push_back(std::move(node.value));
  } else if (parent.key) {
    add_entry(parent, *parent.key, std::move(node.value));
    parent.key.reset();
  } else {
    parent.key = std::move(node);
  }
}

void YamlTree::add_entry(Collection& map, const Node& key, Value value) const {
  const Origin& origin = key.value.origin();
  if (!key.value.is_scalar()) {
    report(origin, "a key must be a name, got " + key.value.describe());
    return;
  }
  value.from(origin);
  const auto [first, is_new] = map.key_lines.emplace(key.value.text(), origin.line);
  if (!is_new) {
    report(origin, fmt::format("this key is repeated: it is on line {} and on line {}; keep one",
                               first->second, origin.line));
  } else if (key.is_merge_key) {
    add_merge(map, std::move(value));
  } else {
    map.node.value.entries().push_back({key.value.text(), std::move(value)});
  }
}

void YamlTree::add_merge(Collection& map, Value source) const {
  const Origin origin = source.origin();
  Value sources = source.is_list() ? std::move(source) : Value::list({std::move(source)});
  for (Value& item : sources.items()) {
    if (item.is_map()) {
      map.merged.push_back(std::move(item));
    } else {
      report(origin, "only maps can be merged, as in `<<: *base`; got " + item.describe());
    }
  }
}

void YamlTree::check_depth(std::size_t below, const Origin& origin) const {
  constexpr std::size_t deepest = 32;
  if (open_.size() + below > deepest) {
    refuse_at(origin, fmt::format("lists and maps are nested deeper than {} levels", deepest));
  }
}

}  // namespace descent::detail
