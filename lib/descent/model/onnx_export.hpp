#pragma once

#include <string>

#include "descent/core/log.hpp"
#include "descent/model/model.hpp"

namespace descent {

/// The inputs and outputs of an exported graph. With `columns`, it has one for each column. With
/// `matrix`, it takes one matrix of floats and returns one.
enum class OnnxPorts : std::uint8_t { columns, matrix };

/// Returns the bytes of an ONNX file that takes raw columns and returns the columns that `predict`
/// writes. It warns if an output cannot keep its name. Throws InputError if the model is too large.
std::string export_onnx(const Model& model, Log& log, OnnxPorts ports = OnnxPorts::columns);

}  // namespace descent
