#pragma once

#include "descent/export/onnx_cells.hpp"
#include "descent/features/encoder.hpp"

namespace descent::onnx {

/// A Batch's inputs.
struct EncodedRows {
  /// Empty if there are none.
  Name numbers;
  std::vector<Name> codes;
};

/// Does what a Batcher does, rounding where it rounds: behind quantiles and bins, a number's last
/// bit can move a prediction by far more than its own size. `table` need have no rows.
EncodedRows add_encoder(Builder& graph, const Encoder& encoder, const Table& table,
                        const Cells& cells);

}  // namespace descent::onnx
