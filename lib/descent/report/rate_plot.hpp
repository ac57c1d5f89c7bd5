#pragma once

#include <string>

#include "descent/train/rate_finder.hpp"

// The loss against the learning rate, with the suggested rate marked. The curve must not be empty.
namespace descent {

std::string rate_svg(const RateCurve& curve);
/// In ASCII, for a terminal.
std::string rate_text(const RateCurve& curve);

}  // namespace descent
