#pragma once

#include "descent/formats/onnx.hpp"
#include "descent/model/output_head.hpp"

namespace descent::onnx {

/// Says what the head makes of the members' mean. `headings` name the label, if there is one, and
/// the head's fields.
void add_outputs(Builder& graph, const Name& means, const OutputHead& head,
                 std::span<const std::string> headings);

}  // namespace descent::onnx
