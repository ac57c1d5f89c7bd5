#include "descent/formats/checksum.hpp"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace descent {

std::string checksum_of(const std::vector<std::string_view>& pieces) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  for (const std::string_view piece : pieces) {
    XXH3_64bits_update(&state, piece.data(), piece.size());
  }
  return fmt::format("{:016x}", XXH3_64bits_digest(&state));
}

}  // namespace descent
