#include "descent/io/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "descent/core/text.hpp"

namespace descent {
namespace {

bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string normal_form(std::string_view text, int flags) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &result, static_cast<utf8proc_option_t>(flags));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(result, std::free);
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

}  // namespace

std::string composed(std::string_view text) {
  return is_plain_ascii(text) ? std::string(text) : normal_form(text, UTF8PROC_COMPOSE);
}

std::string decomposed(std::string_view text) {
  return is_plain_ascii(text) ? std::string(text) : normal_form(text, UTF8PROC_DECOMPOSE);
}

std::string normalized(std::string_view text) {
  const std::string narrow =
      is_plain_ascii(text)
          ? std::string(text)
          : normal_form(text, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE);
  std::string spaced;
  for (const char letter : trim(narrow)) {
    const bool is_space = trim({&letter, 1}).empty();
    if (!is_space || !spaced.ends_with(' ')) {
      spaced += is_space ? ' ' : letter;
    }
  }
  return spaced;
}

std::string case_folded(std::string_view text) {
  const std::string plain = normalized(text);
  return is_plain_ascii(plain) ? lowercase(plain)
                               : normal_form(plain, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
}

char32_t take_character(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(std::max<utf8proc_ssize_t>(size, 1));
  return size > 0 ? static_cast<char32_t>(code) : U'\uFFFD';
}

char32_t lowercase_of(char32_t character) {
  return static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(character)));
}

std::string utf8_of(char32_t character) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes.data());
  return {bytes.begin(), bytes.begin() + size};
}

std::string with_capitals(std::string_view text, Capitals capitals) {
  std::string result;
  bool is_capital = capitals != Capitals::none;
  for (utf8proc_int32_t code = 0; !text.empty();) {
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    if (size <= 0) {
      return result.append(text);
    }
    text.remove_prefix(size);
    result += utf8_of(
        static_cast<char32_t>(is_capital ? utf8proc_toupper(code) : utf8proc_tolower(code)));
    is_capital = capitals == Capitals::all || (capitals == Capitals::each_word && code == ' ');
  }
  return result;
}

}  // namespace descent
