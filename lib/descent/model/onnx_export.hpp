#pragma once

#include <string>

#include "descent/core/log.hpp"
#include "descent/model/model.hpp"

namespace descent {

/// A graph has an input and an output for each column, or one matrix of floats for each side.
enum class OnnxPorts : std::uint8_t { columns, matrix };

/// The bytes of an ONNX file that takes raw columns and gives those of `predict`. It warns
/// of an output that cannot have its name, and throws InputError if the model is too large.
std::string export_onnx(const Model& model, Log& log, OnnxPorts ports = OnnxPorts::columns);

}  // namespace descent
