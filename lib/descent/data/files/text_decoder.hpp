#pragma once

#include "descent/data/files/byte_source.hpp"
#include "descent/data/files/read_options.hpp"

namespace descent {

/// What a byte order mark, or the zeros of UTF-16, give away; else `automatic`.
TextEncoding evident_encoding(std::string_view start);

/// What reading a whole text shows.
struct TextSurvey {
  /// Windows-1252 if more of the bytes beyond ASCII break UTF-8 than form it.
  TextEncoding encoding = TextEncoding::utf8;
  /// The last few whole lines, not decoded.
  std::string tail;
};

TextSurvey survey_text(ByteSource& source);

/// The text as valid UTF-8 without a byte order mark, or InputError with the line. `automatic` is
/// UTF-8 or Windows-1252, as the first block that is not ASCII suggests.
std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> source, TextEncoding encoding,
                                        const std::string& name);

}  // namespace descent
