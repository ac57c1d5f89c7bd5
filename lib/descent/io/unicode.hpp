#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Unicode spells `é` as one character or as two, and programs differ in which they write. Text that
// is not UTF-8 comes back unchanged.
namespace descent {

/// NFC.
std::string composed(std::string_view text);
/// NFD.
std::string decomposed(std::string_view text);
/// The same for texts that differ only in composition, in the width of their letters (NFKC), or in
/// the kind and number of their spaces.
std::string normalized(std::string_view text);
/// The same for texts that differ only in that, or in letter case, in any alphabet.
std::string case_folded(std::string_view text);

/// Takes the first character off a text that is not empty. A byte that is not UTF-8 is U+FFFD.
char32_t take_character(std::string_view& text);
char32_t lowercase_of(char32_t character);
std::string utf8_of(char32_t character);

/// In capitals: all letters, or just the first of each word or of the text.
enum class Capitals : std::uint8_t { all, each_word, first_word, none };
std::string with_capitals(std::string_view text, Capitals capitals);

}  // namespace descent
