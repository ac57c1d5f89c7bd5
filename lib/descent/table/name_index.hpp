#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace descent {

/// Finds a column by its exact name, or else despite letter case and surrounding spaces if just one
/// column fits.
class NameIndex {
 public:
  explicit NameIndex(const std::vector<std::string>& names);

  std::optional<std::size_t> find(const std::string& name) const;
  bool has_exactly(const std::string& name) const { return exact_.contains(name); }

 private:
  std::map<std::string, std::size_t> exact_;
  std::multimap<std::string, std::size_t> folded_;
};

/// The places of the names that a glob such as `p*` matches. There are none for a text without a
/// wildcard, or one that names a column itself.
std::vector<std::size_t> glob_places(const std::string& glob, const NameIndex& index,
                                     const std::vector<std::string>& names);

/// Puts its matches in the place of each glob that has any.
std::vector<std::string> expand_names(const std::vector<std::string>& wanted,
                                      const std::vector<std::string>& names);

}  // namespace descent
