#include "descent/table/name_index.hpp"

#include <algorithm>

#include "descent/core/text.hpp"
#include "descent/io/unicode.hpp"

namespace descent {

NameIndex::NameIndex(const std::vector<std::string>& names) {
  for (std::size_t place = 0; place < names.size(); ++place) {
    exact_.emplace(names[place], place);
    folded_.emplace(case_folded(trim(names[place])), place);
  }
}

std::optional<std::size_t> NameIndex::find(const std::string& name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) {
    return found->second;
  }
  const std::string folded = case_folded(trim(name));
  return folded_.count(folded) == 1 ? std::optional(folded_.find(folded)->second) : std::nullopt;
}

std::vector<std::size_t> glob_places(const std::string& glob, const NameIndex& index,
                                     const std::vector<std::string>& names) {
  std::vector<std::size_t> places;
  const bool is_glob = glob.find_first_of("*?[") != std::string::npos && !index.find(glob);
  for (std::size_t place = 0; is_glob && place < names.size(); ++place) {
    places.insert(places.end(), glob_matches(glob, names[place]) ? 1 : 0, place);
  }
  return places;
}

std::vector<std::string> expand_names(const std::vector<std::string>& wanted,
                                      const std::vector<std::string>& names) {
  const NameIndex index(names);
  std::vector<std::string> expanded;
  for (const std::string& name : wanted) {
    const std::vector<std::size_t> places = glob_places(name, index, names);
    expanded.insert(expanded.end(), places.empty() ? 1 : 0, name);
    std::ranges::transform(places, std::back_inserter(expanded),
                           [&](std::size_t place) { return names[place]; });
  }
  return expanded;
}

}  // namespace descent
