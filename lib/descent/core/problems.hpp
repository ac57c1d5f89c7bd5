#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "descent/core/value.hpp"

namespace descent {

/// Collects what is wrong with a config, so that the user hears all of it in one go.
class Problems {
 public:
  /// `key` is a dotted path such as "optimizer.beta1". It and the origin may be empty.
  void add(const Origin& origin, std::string_view key, std::string_view message);

  std::size_t count() const { return lines_.size(); }

  /// Throws one InputError that lists them all.
  void throw_if_any() const;

 private:
  std::vector<std::string> lines_;
};

/// A key of the config that is being read, and where its problems go.
class Place {
 public:
  explicit Place(Problems& problems, std::string key = {});

  Place operator/(std::string_view child) const;
  void report(const Value& value, std::string_view message) const;

  const std::string& key() const { return key_; }
  std::size_t problem_count() const { return problems_->count(); }

 private:
  Problems* problems_;
  std::string key_;
};

/// Returns where the value at a dotted `key` was written. If it has no origin, the nearest
/// enclosing value that has one is used.
Origin origin_of(const Value& root, std::string_view key);

}  // namespace descent
