#pragma once

#include "descent/core/tensor.hpp"
#include "descent/core/value.hpp"

namespace descent {

/// The content of a model file of format version 1, as today's format has it. The model predicts
/// what it did.
Value migrate_model_of_format_1(Value content, std::vector<NamedTensor>& tensors);

}  // namespace descent
