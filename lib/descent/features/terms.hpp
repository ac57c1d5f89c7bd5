#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "descent/io/unicode.hpp"

// A text is folded: it is put in lower case, each separator becomes a space, and each end gets a
// space. Its terms are these parts of the folded text:
// - The character trigrams of each word. "To go" has " to", "to ", " go" and "go ".
// - Each word, and each pair of words with one separator between them.
//   "To go" has " to ", " go " and " to go ".
// - Each Chinese or Japanese character, and each pair of them, as those scripts have no spaces.
namespace descent {

inline constexpr std::size_t trigram_length = 3;
/// Longer words and pairs are not used as terms.
inline constexpr std::size_t max_term_length = 32;

/// Spaces, control characters, and the punctuation of the Latin and the East Asian scripts.
constexpr bool separates_words(char32_t c) {
  const bool is_alphanumeric = (c >= '0' && c <= '9') || ((c | 32U) >= 'a' && (c | 32U) <= 'z');
  return c < 0xC0 ? !is_alphanumeric : (c >= 0x2000 && c <= 0x206F) || (c >= 0x3000 && c <= 0x3002);
}

constexpr bool is_han_or_kana(char32_t c) {
  return (c >= 0x3040 && c <= 0x30FF) || (c >= 0x3400 && c <= 0x9FFF) ||
         (c >= 0x20000 && c <= 0x323AF);
}

inline char32_t folded(char32_t character) {
  if (separates_words(character)) {
    return ' ';
  }
  return character < 0x80 ? character | 32U : lowercase_of(character);
}

std::u32string folded(std::string_view text);

/// A run of characters in a folded text, represented by its hash.
struct Term {
  std::uint64_t hash = 0;
  std::size_t length = 0;

  static Term of(std::u32string_view characters);
  Term operator+(char32_t character) const {
    return {(hash + character) * 0x9E3779B97F4A7C15U, length + 1};
  }
};

/// Calls `use(Term, end)` for each term, which lies just before `end` in the folded text. Allocates
/// nothing.
template <class Use>
void for_terms(std::string_view text, const Use& use) {
  // Each of these ends with the last character. A word and a pair begin with a space.
  Term one = Term() + ' ';
  Term two;
  Term word = one;
  std::optional<Term> pair;
  char32_t last = ' ';
  std::size_t end = 1;
  const auto use_words = [&](const Term& term) {
    // A word of one letter is a trigram already.
    if (term.length > trigram_length && term.length <= max_term_length) {
      use(term, end);
    }
  };
  const auto add = [&](char32_t character) {
    ++end;
    if (last != ' ') {
      use(two + character, end);
    }
    two = one + character;
    one = Term() + character;
    word = word + character;
    pair = pair ? std::optional(*pair + character) : std::nullopt;
    if (character == ' ') {
      if (last != ' ') {
        use_words(word);
        use_words(pair.value_or(Term()));
      }
      pair = last != ' ' ? std::optional(word) : std::nullopt;
      word = one;
    } else if (is_han_or_kana(character)) {
      use(one, end);
      if (is_han_or_kana(last)) {
        use(two, end);
      }
    }
    last = character;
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

/// A list of terms, in which each one's place is quick to find.
class Vocabulary {
 public:
  explicit Vocabulary(std::vector<std::u32string> terms = {});

  const std::vector<std::u32string>& terms() const { return terms_; }
  std::size_t size() const { return terms_.size(); }

  /// Calls `use(place)` for each of the text's terms that is listed.
  template <class Use>
  void for_places(std::string_view text, const Use& use) const {
    for_terms(text, [&](const Term& term, std::size_t) {
      if (const std::uint32_t place = buckets_[bucket_of(term.hash)]; place != unused) {
        use(place);
      }
    });
  }

  /// Writes the terms with commas between them. `from_text` throws InputError for a term of an
  /// impossible length.
  std::string to_text() const;
  static Vocabulary from_text(const std::string& text);

 private:
  static constexpr std::uint32_t unused = UINT32_MAX;

  /// Returns the term's bucket, or the unused bucket where it would go.
  std::size_t bucket_of(std::uint64_t hash) const {
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = (hash >> 40U) & mask;
    while (buckets_[bucket] != unused && hashes_[buckets_[bucket]] != hash) {
      bucket = (bucket + 1) & mask;
    }
    return bucket;
  }

  std::vector<std::u32string> terms_;
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> buckets_;
};

}  // namespace descent
