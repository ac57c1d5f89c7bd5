#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace descent {

/// The 64-bit XXH3 hash of the pieces, one after the other, as 16 hexadecimal digits.
std::string checksum_of(const std::vector<std::string_view>& pieces);

}  // namespace descent
