#include "descent/fit/summary.hpp"

namespace descent {

std::vector<std::string> choice_names(Status) { return {"completed", "diverged", "interrupted"}; }

std::vector<Metrics> metrics_of(const std::vector<Summary>& summaries) {
  std::vector<Metrics> each;
  each.reserve(summaries.size());
  for (const Summary& summary : summaries) {
    each.push_back(summary.metrics);
  }
  return each;
}

}  // namespace descent
