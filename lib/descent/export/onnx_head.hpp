#pragma once

#include "descent/formats/onnx.hpp"
#include "descent/model/output_head.hpp"

namespace descent::onnx {

/// Says what the head makes of the members' mean. `headings` name the label, if there is one, and
/// the head's fields.
void add_outputs(Builder& graph, const Name& means, const OutputHead& head,
                 std::span<const std::string> headings);

/// In their place, one matrix of floats called `outputs`, with a column for each of the head's
/// names.
void add_output_matrix(Builder& graph, const Name& means, const OutputHead& head);

}  // namespace descent::onnx
