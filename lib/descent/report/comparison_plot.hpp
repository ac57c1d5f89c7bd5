#pragma once

#include "descent/compare/comparison.hpp"

namespace descent {

/// A self-contained SVG image of the leading groups' loss curves. Each is the mean over the repeats
/// of the group's best setting, in a band of one standard deviation.
std::string comparison_svg(const Comparison& comparison);

}  // namespace descent
