#pragma once

#include <span>

#include "descent/core/random.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// At most `most` of the rows, in their order. The same rows always give the same sample.
inline Rows sample_of_rows(std::span<const std::uint32_t> rows, std::size_t most) {
  Random random(0, "sample");
  Rows sample;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (random.below(rows.size() - i) < most - sample.size()) {
      sample.push_back(rows[i]);
    }
  }
  return sample;
}

}  // namespace descent
