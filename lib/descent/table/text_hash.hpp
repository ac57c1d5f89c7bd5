#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace descent {

/// Counts distinct texts by their hashes, in at most 1 MiB.
class DistinctTexts {
 public:
  static constexpr std::size_t limit = 100'000;

  void add(std::string_view text);
  /// Stops at the limit.
  std::size_t count() const { return count_; }

 private:
  /// Returns whether it is new.
  bool insert(std::uint32_t hash);

  std::vector<std::uint32_t> buckets_;
  std::size_t count_ = 0;
};

/// The same on every machine.
std::uint64_t hash_of_text(std::string_view text);

/// A borrowed text that is quick to hash and to compare. Up to 24 bytes are held in three numbers,
/// so the usual categories take no branch on their length, which a processor could not foresee.
class TextKey {
 public:
  [[gnu::always_inline]] explicit TextKey(std::string_view text) : text_(text) {
    if (text.size() > longest_held) {
      first_ = hash_of_text(text);
    } else if (text.size() >= 4) {
      first_ = eight_bytes(0);
      second_ = eight_bytes(2);
      third_ = eight_bytes(4);
    } else {
      for (const char letter : text) {
        first_ = (first_ << 8U) | static_cast<unsigned char>(letter);
      }
    }
  }

  std::uint64_t hash() const {
    const std::uint64_t sum =
        first_ * 0x9E3779B97F4A7C15U + second_ * 0xC2B2AE3D27D4EB4FU + third_ * 0x165667B19E3779F9U;
    return ((sum ^ (sum >> 32U)) * 0x9E3779B97F4A7C15U) >> 32U;
  }

  bool operator==(const TextKey& other) const {
    return first_ == other.first_ && second_ == other.second_ && third_ == other.third_ &&
           text_.size() == other.text_.size() &&
           (text_.size() <= longest_held || text_ == other.text_);
  }

 private:
  static constexpr std::size_t longest_held = 24;

  /// One of six groups that are spread over a text of up to `longest_held` bytes, and cover it.
  /// Each starts about a fifth further, 13 / 64, which takes no division.
  std::uint64_t four_bytes(std::size_t group) const {
    std::uint32_t bytes = 0;
    std::memcpy(&bytes, &text_[(text_.size() - sizeof bytes) * 13 * group / 64], sizeof bytes);
    return bytes;
  }
  std::uint64_t eight_bytes(std::size_t group) const {
    return four_bytes(group) | (four_bytes(group + 1) << 32U);
  }

  std::string_view text_;
  std::uint64_t first_ = 0;
  std::uint64_t second_ = 0;
  std::uint64_t third_ = 0;
};

}  // namespace descent
