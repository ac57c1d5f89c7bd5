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

}  // namespace descent
