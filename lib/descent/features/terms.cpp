#include "descent/features/terms.hpp"

#include <bit>
#include <numeric>

#include "descent/core/text.hpp"
#include "descent/features/saved_value.hpp"

namespace descent {

std::u32string folded(std::string_view text) {
  std::u32string characters = U" ";
  while (!text.empty()) {
    characters += folded(take_character(text));
  }
  return characters + U' ';
}

Term Term::of(std::u32string_view characters) {
  return std::accumulate(characters.begin(), characters.end(), Term());
}

Vocabulary::Vocabulary(std::vector<std::u32string> terms)
    : terms_(std::move(terms)), buckets_(std::bit_ceil(4 * size() + 1), unused) {
  for (std::uint32_t place = 0; place < size(); ++place) {
    hashes_.push_back(Term::of(terms_[place]).hash);
    buckets_[bucket_of(hashes_.back())] = place;
  }
}

std::string Vocabulary::to_text() const {
  std::string text;
  for (const std::u32string& term : terms_) {
    text += text.empty() ? "" : ",";
    for (const char32_t character : term) {
      text += utf8_of(character);
    }
  }
  return text;
}

Vocabulary Vocabulary::from_text(const std::string& text) {
  std::vector<std::u32string> terms;
  for (const std::string& spelt : text.empty() ? std::vector<std::string>() : split(text, ',')) {
    std::u32string& term = terms.emplace_back();
    for (std::string_view rest = spelt; !rest.empty();) {
      term += take_character(rest);
    }
    require_saved(!term.empty() && term.size() <= max_term_length,
                  "a text's term is empty or too long");
  }
  return Vocabulary(std::move(terms));
}

}  // namespace descent
