#pragma once

#include "descent/model/model.hpp"
#include "descent/table/split/split.hpp"

namespace descent {

/// A model and its split. The rows in `split.validation` did not influence the model, except in the
/// choice of its epochs.
struct HeldOut {
  Model model;
  Split split;
};

}  // namespace descent
