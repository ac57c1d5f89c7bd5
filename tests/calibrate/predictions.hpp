#pragma once

#include <vector>

#include "descent/calibrate/held_out_predictions.hpp"
#include "table/loaded.hpp"

namespace descent::test {

/// A model of the classes `no` and `yes`, with an encoder and no trained weights.
inline Model model_of_two_classes() {
  CsvFixture fixture("x,y\n1.5,no\n2,yes\n4,no\n");
  const Table table = fixture.load();
  return {{},
          {{{}, Encoder::fit(RowSet(table, {0, 1, 2}), fixture.options, fixture.log), {}}},
          nullptr};
}

/// Adds a row, with each member's probability of `yes`.
inline void add_row(HeldOutPredictions& predictions, bool is_yes,
                    const std::vector<double>& members, double weight = 1) {
  predictions.outputs = 2;
  predictions.members.resize(members.size());
  for (std::size_t member = 0; member < members.size(); ++member) {
    predictions.members[member].insert(predictions.members[member].end(),
                                       {1 - members[member], members[member]});
  }
  predictions.labels.insert(predictions.labels.end(), {is_yes ? 0.0 : 1.0, is_yes ? 1.0 : 0.0});
  predictions.weights.push_back(weight);
  predictions.row_weights.push_back(weight);
  predictions.parts.push_back(0);
}

}  // namespace descent::test
