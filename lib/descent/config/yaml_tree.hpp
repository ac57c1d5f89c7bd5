#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "descent/core/problems.hpp"
#include "descent/core/value.hpp"

namespace descent::detail {

/// Builds a Value from a YAML parser's events, within limits on its depth and size.
/// An anchor is the parser's number for it, or 0 for none.
class YamlTree {
 public:
  explicit YamlTree(Problems& problems) : problems_(&problems) {}

  /// `plain` says that it was written without quotes.
  void add_scalar(Value scalar, bool plain, std::size_t anchor);
  void add_alias(std::size_t anchor, const Origin& origin);
  /// Starts filling an empty list or map.
  void open(Value collection, bool bracketed, std::size_t anchor);
  void close();

  void report(const Origin& origin, std::string_view message) const;
  /// Whether the next scalar is a key within `{...}`.
  bool expects_bracketed_key() const;
  /// Of the innermost `[` or `{` that is open, or 0.
  int open_bracket_line() const;

  Value take_root() { return std::move(root_); }

 private:
  struct Node {
    Value value;
    bool is_merge_key = false;
    /// Roughly its memory, in values.
    std::size_t weight = 1;
    std::size_t depth = 0;
  };

  struct Collection {
    Node node;
    bool bracketed = false;
    std::size_t anchor = 0;
    std::optional<Node> key{};
    std::map<std::string, int> key_lines{};
    std::vector<Value> merged{};
  };

  void add(Node node, std::size_t anchor);
  void add_entry(Collection& map, const Node& key, Value value) const;
  void add_merge(Collection& map, Value source) const;
  void check_depth(std::size_t below, const Origin& origin) const;

  Problems* problems_;
  std::vector<Collection> open_;
  std::map<std::size_t, Node> anchors_;
  std::size_t copied_weight_ = 0;
  Value root_;
};

}  // namespace descent::detail
