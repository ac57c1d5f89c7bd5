#pragma once

#include "descent/export/onnx_encoder.hpp"
#include "descent/formats/onnx.hpp"
#include "descent/model/model.hpp"

namespace descent::onnx {

/// Adds a member's network, and returns each head's raw outputs. The weights' names follow
/// `prefix`.
std::vector<Name> add_network(Builder& graph, const Model::Network& trained,
                              const EncodedRows& rows, const std::string& prefix);

}  // namespace descent::onnx
