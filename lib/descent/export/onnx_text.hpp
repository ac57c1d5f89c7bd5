#pragma once

#include "descent/features/text_encoding.hpp"
#include "descent/formats/onnx.hpp"

namespace descent::onnx {

/// Does what TextEncoding::encode does, for a vector of strings.
Name add_text(Builder& graph, const Name& texts, const TextEncoding& encoding);

}  // namespace descent::onnx
