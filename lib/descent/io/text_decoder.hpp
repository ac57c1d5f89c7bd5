#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "descent/io/byte_source.hpp"

namespace descent {

inline constexpr std::string_view utf8 = "utf-8";

/// Whether iconv(3) knows the name.
bool is_encoding(const std::string& name);

bool is_utf8(std::string_view bytes);

/// The encoding that a byte order mark states; empty without one.
std::string_view marked_encoding(std::string_view start);

/// The text as valid UTF-8 without a byte order mark, or InputError with the line. An encoding that
/// `is_inherited` from training yields to UTF-8 where that cannot be an accident.
std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> source,
                                        const std::string& encoding, bool is_inherited,
                                        const std::string& name);

}  // namespace descent
