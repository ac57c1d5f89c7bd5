#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace descent {

/// Random numbers as a pure function of a seed, a purpose and counters, so that neither resuming
/// nor the number of threads can change them:
///
///     Random(seed, "shuffle").fork(epoch).shuffle(rows);
///
/// The generator is SplitMix64 (Steele, Lea and Flood, 2014).
class Random {
 public:
  Random(std::int64_t seed, std::string_view purpose);

  /// An independent stream for each index.
  constexpr Random fork(std::uint64_t index) const {
    return Random(mix(state_ ^ mix(index + increment)));
  }

  constexpr std::uint64_t bits() {
    state_ += increment;
    return mix(state_);
  }
  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  /// In [0, bound). The bias is at most bound / 2^64.
  constexpr std::uint64_t below(std::uint64_t bound) { return bits() % bound; }
  double normal();

  template <class T>
  void shuffle(std::span<T> items) {
    for (std::size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[below(left)]);
    }
  }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15ULL;

  constexpr explicit Random(std::uint64_t state) : state_(state) {}

  static constexpr std::uint64_t mix(std::uint64_t word) {
    word = (word ^ (word >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    word = (word ^ (word >> 27U)) * 0x94D049BB133111EBULL;
    return word ^ (word >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace descent
