#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "descent/io/unicode.hpp"

// The character trigrams of a text's words, in lower case and with a space at each end of a word:
// "To go" has " to", "to ", " go" and "go ".
namespace descent {

/// Three characters of 21 bits each.
using Trigram = std::uint64_t;

/// Spaces, control characters, and the punctuation of the Latin and the East Asian scripts.
constexpr bool separates_words(char32_t c) {
  const bool is_alphanumeric = (c >= '0' && c <= '9') || ((c | 32U) >= 'a' && (c | 32U) <= 'z');
  return c < 0xC0 ? !is_alphanumeric : (c >= 0x2000 && c <= 0x206F) || (c >= 0x3000 && c <= 0x3002);
}

/// As it stands in a trigram.
inline char32_t folded(char32_t character) {
  if (separates_words(character)) {
    return ' ';
  }
  return character < 0x80 ? character | 32U : lowercase_of(character);
}

/// Calls `use(Trigram)` for each, in order. Allocates nothing.
template <class Use>
void for_trigrams(std::string_view text, const Use& use) {
  constexpr Trigram two_characters = (Trigram{1} << 42U) - 1;
  Trigram last = ' ';
  const auto add = [&](char32_t character) {
    const bool is_inside_word = (last & 0x1FFFFFU) != ' ';
    last = (last & two_characters) << 21U | character;
    if (is_inside_word) {
      use(last);
    }
  };
  while (!text.empty()) {
    if (const auto byte = static_cast<unsigned char>(text.front()); byte < 0x80) {
      text.remove_prefix(1);
      add(folded(byte));
    } else {
      add(folded(take_character(text)));
    }
  }
  add(' ');
}

std::u32string characters_of(Trigram trigram);
std::string text_of_trigram(Trigram trigram);
/// Empty unless the text has three characters.
std::optional<Trigram> trigram_of_text(std::string_view text);

/// A list of trigrams, in which each one's place is quick to find.
class Vocabulary {
 public:
  explicit Vocabulary(std::vector<Trigram> trigrams = {});

  const std::vector<Trigram>& trigrams() const { return trigrams_; }
  std::size_t size() const { return trigrams_.size(); }

  /// Calls `use(place)` for each of the text's trigrams that is listed.
  template <class Use>
  void for_places(std::string_view text, const Use& use) const {
    for_trigrams(text, [&](Trigram trigram) {
      if (const std::uint32_t place = buckets_[bucket_of(trigram)]; place != unused) {
        use(place);
      }
    });
  }

 private:
  static constexpr std::uint32_t unused = UINT32_MAX;

  /// The trigram's, or the unused one where it would go.
  std::size_t bucket_of(Trigram trigram) const {
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = (trigram * 0x9E3779B97F4A7C15U >> 40U) & mask;
    while (buckets_[bucket] != unused && trigrams_[buckets_[bucket]] != trigram) {
      bucket = (bucket + 1) & mask;
    }
    return bucket;
  }

  std::vector<Trigram> trigrams_;
  std::vector<std::uint32_t> buckets_;
};

}  // namespace descent
