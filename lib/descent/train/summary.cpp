#include "descent/train/summary.hpp"

namespace descent {

std::vector<std::string> choice_names(Status) { return {"completed", "diverged", "interrupted"}; }

std::vector<Metrics> Summary::member_metrics() const {
  std::vector<Metrics> each;
  for (std::size_t member = 0; best_epoch > 0 && member < members.size(); ++member) {
    each.push_back(members[member].metrics);
  }
  return each;
}

}  // namespace descent
