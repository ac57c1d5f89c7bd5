#pragma once

#include <numeric>

#include "descent/features/batcher.hpp"
#include "descent/table/split/split.hpp"
#include "table/loaded.hpp"

namespace descent::test {

using Floats = std::vector<float>;
using Labels = std::vector<std::string>;

struct Encoded {
  Floats numbers;
  std::vector<std::int32_t> codes;
  Floats targets;
  Floats weights;

  bool operator==(const Encoded&) const = default;
};

template <class T>
std::vector<T> flatten(MatrixView<T> matrix) {
  return {matrix.data, matrix.data + matrix.rows * matrix.cols};
}

inline Encoded encode_all(const Table& table, const Encoder& encoder) {
  Rows rows(table.rows());
  std::iota(rows.begin(), rows.end(), 0U);
  BatchBuffer buffer(encoder.shape(), rows.size());
  const Batch batch = buffer.first(rows.size());
  Batcher(table, encoder).fill(rows, batch);
  CHECK(Rows(batch.ids.begin(), batch.ids.end()) == rows);
  return {flatten(batch.numbers), flatten(batch.codes), flatten(batch.targets),
          Floats(batch.weights.begin(), batch.weights.end())};
}

inline Encoder fit_on(CsvFixture& fixture, const Rows& rows) {
  const Table table = fixture.load();
  return Encoder::fit(RowSet(table, rows), fixture.options, fixture.log);
}

}  // namespace descent::test
