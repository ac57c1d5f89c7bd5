#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "descent/io/byte_source.hpp"

namespace descent {

inline constexpr std::string_view utf8 = "utf-8";

/// Whether iconv(3) knows the name.
bool is_encoding(const std::string& name);

/// The encoding that a byte order mark states; empty without one.
std::string_view marked_encoding(std::string_view start);

/// How many bytes at the front are whole characters of UTF-8.
std::size_t utf8_length(std::string_view bytes);

/// The text as valid UTF-8 without a byte order mark, or InputError with the line.
std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> source,
                                        const std::string& encoding, const std::string& name);

}  // namespace descent
