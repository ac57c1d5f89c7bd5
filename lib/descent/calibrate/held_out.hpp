#pragma once

#include "descent/model/model.hpp"
#include "descent/table/split/split.hpp"

namespace descent {

/// A model, and in `split.validation` rows that had no say in it but for the choice of its epochs.
struct HeldOut {
  Model model;
  Split split;
};

}  // namespace descent
