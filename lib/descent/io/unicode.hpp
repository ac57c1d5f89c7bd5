#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Unicode spells `é` as one character or as two, and programs differ in which they write. Text that
// is not UTF-8 comes back unchanged.
namespace descent {

/// Converts to Unicode's composed form, NFC.
std::string composed(std::string_view text);
/// Converts to Unicode's decomposed form, NFD.
std::string decomposed(std::string_view text);
/// Gives the same result for texts that differ only in composition, in the width of their letters
/// (NFKC), or in the kind and number of their spaces.
std::string normalized(std::string_view text);
/// Like `normalized`, but also ignores letter case, in any alphabet.
std::string case_folded(std::string_view text);

/// Takes the first character off a text that is not empty. A byte that is not UTF-8 is U+FFFD.
char32_t take_character(std::string_view& text);
char32_t lowercase_of(char32_t character);
std::string utf8_of(char32_t character);

/// Which letters are capitals: all, the first of each word, the first of the text, or none.
enum class Capitals : std::uint8_t { all, each_word, first_word, none };
std::string with_capitals(std::string_view text, Capitals capitals);

}  // namespace descent
