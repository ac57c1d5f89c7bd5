#pragma once

#include "descent/formats/onnx.hpp"
#include "descent/model/model.hpp"
#include "descent/model/onnx_encoder.hpp"

namespace descent::onnx {

/// Adds a member's network, and returns each head's raw outputs. The weights' names follow
/// `prefix`.
std::vector<Name> add_network(Builder& graph, const Model::Member& member, const EncodedRows& rows,
                              const std::string& prefix);

}  // namespace descent::onnx
