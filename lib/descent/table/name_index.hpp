#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace descent {

/// Finds a column by its exact name. Failing that, it ignores letter case and surrounding spaces,
/// provided that just one column then matches.
class NameIndex {
 public:
  explicit NameIndex(const std::vector<std::string>& names);

  std::optional<std::size_t> find(const std::string& name) const;
  bool has_exactly(const std::string& name) const { return exact_.contains(name); }

 private:
  std::map<std::string, std::size_t> exact_;
  std::multimap<std::string, std::size_t> folded_;
};

/// Returns the indices of the names that a glob such as `p*` matches. The result is empty if `glob`
/// has no wildcard, or is itself the name of a column.
std::vector<std::size_t> glob_places(const std::string& glob, const NameIndex& index,
                                     const std::vector<std::string>& names);

/// Replaces each glob in `wanted` with the names that it matches. A glob without matches stays as
/// it is.
std::vector<std::string> expand_names(const std::vector<std::string>& wanted,
                                      const std::vector<std::string>& names);

}  // namespace descent
