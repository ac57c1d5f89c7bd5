#include "descent/core/random.hpp"

#include <cmath>
#include <numbers>

namespace descent {

Random::Random(std::int64_t seed, std::string_view purpose)
    : state_(mix(static_cast<std::uint64_t>(seed) + increment)) {
  for (const char letter : purpose) {
    *this = fork(static_cast<unsigned char>(letter));
  }
}

double Random::normal() {
  // Box and Muller's transform; 1 - uniform() is never 0.
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace descent
