#pragma once

#include "descent/formats/onnx.hpp"
#include "descent/nn/graph.hpp"

namespace descent::onnx {

/// nn::Graph::interpolate, with the roundings of `locate`. A row's time grows with the logarithm of
/// the number of knots, and its memory not at all.
Name interpolate(Builder& graph, const Name& x, std::span<const nn::Polyline> lines);

}  // namespace descent::onnx
