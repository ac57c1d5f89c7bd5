#include "descent/data/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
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

std::string case_folded(std::string_view text) {
  return is_plain_ascii(text) ? lowercase(text)
                              : normal_form(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
}

}  // namespace descent
