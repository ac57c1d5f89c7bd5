#include "descent/table/name_index.hpp"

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

}  // namespace descent
