#include "descent/features/ngrams.hpp"

#include <bit>

namespace descent {

std::u32string characters_of(Trigram trigram) {
  std::u32string characters;
  for (const unsigned shift : {42U, 21U, 0U}) {
    characters += static_cast<char32_t>(trigram >> shift & 0x1FFFFFU);
  }
  return characters;
}

std::string text_of_trigram(Trigram trigram) {
  std::string text;
  for (const char32_t character : characters_of(trigram)) {
    text += utf8_of(character);
  }
  return text;
}

std::optional<Trigram> trigram_of_text(std::string_view text) {
  Trigram trigram = 0;
  int length = 0;
  for (; !text.empty(); ++length) {
    trigram = trigram << 21U | take_character(text);
  }
  return length == 3 ? std::optional(trigram) : std::nullopt;
}

Vocabulary::Vocabulary(std::vector<Trigram> trigrams)
    : trigrams_(std::move(trigrams)), buckets_(std::bit_ceil(4 * size() + 1), unused) {
  for (std::uint32_t place = 0; place < size(); ++place) {
    buckets_[bucket_of(trigrams_[place])] = place;
  }
}

}  // namespace descent
