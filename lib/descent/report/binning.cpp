#include "descent/report/binning.hpp"

#include <algorithm>
#include <cmath>

namespace descent {
namespace {

CaseBin bin_of(std::span<const ScoredCase> rows) {
  const auto count = static_cast<double>(rows.size());
  CaseBin bin{{}, 0, rows.size()};
  for (const auto& [key, predicted, actual] : rows) {
    bin.key += key / count;
    bin.predicted += predicted / count;
    bin.actual += actual / count;
  }
  for (const ScoredCase& row : rows) {
    bin.spread += std::pow(row.actual - row.predicted - (bin.actual - bin.predicted), 2) / count;
  }
  bin.spread = std::sqrt(bin.spread);
  return bin;
}

}  // namespace

std::vector<CaseBin> bin_cases(std::vector<ScoredCase> rows, std::size_t max_bins) {
  constexpr std::size_t min_rows = 5;
  std::erase_if(rows, [](const ScoredCase& row) {
    return !std::isfinite(row.key + row.predicted + row.actual);
  });
  std::ranges::stable_sort(rows, {}, &ScoredCase::key);
  const std::size_t size = std::max((rows.size() + max_bins - 1) / max_bins, min_rows);
  std::vector<CaseBin> bins;
  for (std::size_t first = 0, end = 0; first + min_rows <= rows.size(); first = end) {
    end = std::min(first + size, rows.size());
    while (end < rows.size() &&
           (rows[end].key == rows[end - 1].key || end + min_rows > rows.size())) {
      ++end;
    }
    bins.push_back(bin_of(std::span(rows).subspan(first, end - first)));
  }
  return bins;
}

}  // namespace descent
