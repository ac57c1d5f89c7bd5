#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

// Searches that look at a vector of bytes at a time.
namespace descent {

inline bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

/// How many places below `size` pass the test. Counting in bytes lets the compiler use vectors.
template <class Test>
std::size_t count_places(std::size_t size, const Test& test) {
  constexpr std::size_t stretch = 240;
  std::size_t total = 0;
  for (std::size_t first = 0; first < size; first += stretch) {
    const std::size_t end = std::min(first + stretch, size);
    std::uint8_t count = 0;
    for (std::size_t place = first; place < end; ++place) {
      count += static_cast<std::uint8_t>(test(place));
    }
    total += count;
  }
  return total;
}

inline std::size_t count_letter(std::string_view text, char letter) {
  return count_places(text.size(), [=](std::size_t place) { return text[place] == letter; });
}

/// Each of LF, CRLF and CR is one.
inline std::size_t count_line_ends(std::string_view text) {
  const std::size_t feeds = count_letter(text, '\n');
  if (text.find('\r') == std::string_view::npos) {
    return feeds;
  }
  const std::size_t pairs = count_places(text.size() - 1, [=](std::size_t place) {
    return std::memcmp(&text[place], "\r\n", 2) == 0;
  });
  return feeds + count_letter(text, '\r') - pairs;
}

constexpr std::size_t window_bytes = 64;

/// A bit for each of the `window_bytes` bytes from `start` on, set if it is one of the letters.
template <class... Letters>
std::uint64_t places_in_window(const char* start, Letters... letters) {
  using Vector = char __attribute__((vector_size(16)));
  std::uint64_t places = 0;
  for (std::size_t first = 0; first < window_bytes; first += sizeof(Vector)) {
    Vector bytes;
    std::memcpy(&bytes, start + first, sizeof bytes);
    const auto matches = ((bytes == letters) | ...);
#ifdef __SSE2__
    const std::uint64_t bits = __builtin_ia32_pmovmskb128(std::bit_cast<Vector>(matches));
#else
    // The product gathers one bit of each byte in the highest byte.
    const auto gather = [](std::uint64_t half) {
      return ((half & 0x0101010101010101U) * 0x0102040810204080U) >> 56U;
    };
    static_assert(std::endian::native == std::endian::little);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2> >(matches);
    const std::uint64_t bits = gather(low) | (gather(high) << 8U);
#endif
    places |= bits << first;
  }
  return places;
}

}  // namespace descent
