#pragma once

#include "descent/model/model.hpp"

namespace descent {

/// The member's variables, with rows for the categories and classes that an extension of its
/// encoder adds. A new category starts as the network treated it, as a rare or an unknown one, so
/// no prediction changes. A new class starts with a probability below 1%.
Variables variables_for(const Model::Network& network, const Encoder& extended);

}  // namespace descent
