#pragma once

#include "descent/export/onnx_cells.hpp"
#include "descent/features/generated/generated.hpp"
#include "descent/features/number_encoding.hpp"

namespace descent::onnx {

/// Does what BoundFeatures::fill does. `numbers` are the encoder's, in the order of
/// `cells.numbers`.
void add_generated(Builder& graph, const GeneratedFeatures& features,
                   const std::vector<NumberEncoding>& numbers, const Table& table,
                   const Cells& cells, std::vector<Name>& parts);

/// The code that the encoding gives each row.
Name codes_of(Builder& graph, const CategoryEncoding& encoding, const Table& table,
              const Cells& cells);

}  // namespace descent::onnx
