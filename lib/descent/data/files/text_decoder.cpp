#include "descent/data/files/text_decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "descent/core/error.hpp"
#include "descent/data/files/byte_scan.hpp"

namespace descent {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr std::size_t longest_character = 4;

/// How many bytes at the front are ASCII.
std::size_t ascii_length(std::string_view bytes) {
  std::size_t length = 0;
  for (std::uint64_t word = 0; length + sizeof word <= bytes.size(); length += sizeof word) {
    std::memcpy(&word, bytes.data() + length, sizeof word);
    if ((word & 0x8080808080808080U) != 0) {
      break;
    }
  }
  while (length < bytes.size() && static_cast<unsigned char>(bytes[length]) < 0x80) {
    ++length;
  }
  return length;
}

/// The length of the multi-byte character at the front, or 0 if none is there (RFC 3629).
std::size_t sequence_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > longest_character || length > bytes.size()) {
    return 0;
  }
  std::uint32_t code = lead & (0x7FU >> length);
  for (const char byte : bytes.substr(1, length - 1)) {
    const auto follower = static_cast<unsigned char>(byte);
    if (std::countl_one(follower) != 1) {
      return 0;
    }
    code = (code << 6U) | (follower & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 5> least_code{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < least_code.at(length) || code > 0x10FFFF || surrogate ? 0 : length;
}

/// Where the last character that is surely whole may start.
std::size_t safe_end(std::string_view bytes, bool at_end) {
  return at_end ? bytes.size() : bytes.size() - std::min(bytes.size(), longest_character - 1);
}

struct Utf8Evidence {
  std::size_t formed = 0;
  std::size_t broken = 0;

  /// Returns how many bytes it has judged.
  std::size_t add(std::string_view bytes, bool at_end) {
    std::size_t place = ascii_length(bytes);
    while (place < safe_end(bytes, at_end)) {
      const std::size_t length = sequence_length(bytes.substr(place));
      ++(length > 0 ? formed : broken);
      place += std::max<std::size_t>(length, 1);
      place += ascii_length(bytes.substr(place));
    }
    return place;
  }

  TextEncoding verdict() const {
    return broken > formed ? TextEncoding::windows1252 : TextEncoding::utf8;
  }
};

void append_utf8(std::uint32_t code, std::string& text) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned followers = 1U + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>((0xFF80U >> followers) | (code >> (6 * followers)));
  for (unsigned left = followers; left > 0; --left) {
    text += static_cast<char>(0x80U | ((code >> (6 * (left - 1))) & 0x3FU));
  }
}

std::uint32_t windows1252_code(unsigned char byte) {
  // The rest agrees with Unicode.
  constexpr std::u16string_view from_0x80 = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  return byte >= 0x80 && byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
}

class DecodedBytes final : public ByteSource {
 public:
  DecodedBytes(std::unique_ptr<ByteSource> source, TextEncoding encoding, std::string name)
      : source_(std::move(source)), encoding_(encoding), name_(std::move(name)) {
    decode_block();
    delivered_ = text_.starts_with(utf8_mark) ? utf8_mark.size() : 0;
  }

  std::size_t read(std::span<char> buffer) override {
    std::size_t count = 0;
    while (true) {
      const std::size_t more = text_.copy(buffer.data() + count, buffer.size() - count, delivered_);
      delivered_ += more;
      count += more;
      if (count == buffer.size() || at_end_) {
        return count;
      }
      decode_block();
    }
  }

 private:
  void decode_block() {
    lines_ += count_letter(text_, '\n');
    text_.clear();
    delivered_ = 0;
    at_end_ = append_bytes(*source_, block, raw_) < block;
    if (encoding_ == TextEncoding::automatic) {
      Utf8Evidence evidence;
      evidence.add(raw_, at_end_);
      encoding_ = evidence.formed + evidence.broken > 0 ? evidence.verdict() : encoding_;
    }
    const bool wide = encoding_ == TextEncoding::utf16le || encoding_ == TextEncoding::utf16be;
    std::string_view rest = raw_;
    for (const std::size_t end = safe_end(raw_, at_end_); raw_.size() - rest.size() < end;) {
      rest.remove_prefix(wide ? decode_utf16(rest) : decode_bytes(rest));
    }
    raw_.erase(0, raw_.size() - rest.size());
    if (const std::size_t zero = text_.find('\0'); zero != std::string::npos) {
      text_.resize(zero);
      fail("a zero byte shows a binary or damaged file");
    }
  }

  // These decode something at the front and return its length.
  std::size_t decode_bytes(std::string_view bytes) {
    std::size_t length = ascii_length(bytes);
    if (length == 0 && encoding_ == TextEncoding::windows1252) {
      append_utf8(windows1252_code(bytes.front()), text_);
      return 1;
    }
    length = length > 0 ? length : sequence_length(bytes);
    if (length == 0) {
      fail(fmt::format("the byte 0x{:02X} is not UTF-8", static_cast<std::uint8_t>(bytes.front())));
    }
    text_ += bytes.substr(0, length);
    return length;
  }

  std::size_t decode_utf16(std::string_view bytes) {
    const std::uint32_t first = code_unit(bytes);
    if (first < 0xD800 || first > 0xDFFF) {
      append_utf8(first, text_);
      return 2;
    }
    const std::uint32_t second = code_unit(bytes.substr(2));
    if (first > 0xDBFF || second < 0xDC00 || second > 0xDFFF) {
      fail("half of a UTF-16 surrogate pair stands alone");
    }
    append_utf8(0x10000 + ((first - 0xD800) << 10U) + (second - 0xDC00), text_);
    return 4;
  }

  std::uint32_t code_unit(std::string_view bytes) const {
    if (bytes.size() < 2) {
      fail("the UTF-16 text ends within a character");
    }
    const std::size_t high = encoding_ == TextEncoding::utf16le ? 1 : 0;
    return static_cast<std::uint8_t>(bytes[high]) * 256U +
           static_cast<std::uint8_t>(bytes[1 - high]);
  }

  [[noreturn]] void fail(std::string_view fault) const {
    throw InputError(fmt::format("{}:{}: {}; save the table as UTF-8 text, or set data.encoding",
                                 name_, lines_ + count_letter(text_, '\n') + 1, fault));
  }

  std::unique_ptr<ByteSource> source_;
  TextEncoding encoding_;
  std::string name_;
  std::string raw_;
  std::string text_;
  std::size_t delivered_ = 0;
  /// Before `text_`.
  std::size_t lines_ = 0;
  bool at_end_ = false;
};

}  // namespace

TextEncoding evident_encoding(std::string_view start) {
  if (start.starts_with(utf8_mark)) {
    return TextEncoding::utf8;
  }
  // Digits and separators have a high byte of zero.
  std::array<std::size_t, 2> zeros{};
  for (std::size_t place = 0; place < start.size(); ++place) {
    zeros.at(place % 2) += start[place] == 0 ? 1 : 0;
  }
  const auto is_high = [&](std::size_t side) {
    return zeros.at(side) > start.size() / 8 + 4 * zeros.at(1 - side);
  };
  if (start.starts_with("\xFF\xFE") || is_high(1)) {
    return TextEncoding::utf16le;
  }
  return start.starts_with("\xFE\xFF") || is_high(0) ? TextEncoding::utf16be
                                                     : TextEncoding::automatic;
}

TextSurvey survey_text(ByteSource& source) {
  Utf8Evidence evidence;
  std::string bytes;
  std::size_t judged = 0;
  bool cut = false;
  for (bool at_end = false; !at_end;) {
    if (bytes.size() > ByteSource::block) {
      judged -= bytes.size() - ByteSource::block;
      bytes.erase(0, bytes.size() - ByteSource::block);
      cut = true;
    }
    at_end = append_bytes(source, ByteSource::block, bytes) < ByteSource::block;
    judged += evidence.add(std::string_view(bytes).substr(judged), at_end);
  }
  bytes.erase(0, cut ? bytes.find_first_of("\r\n") : 0);
  return {evidence.verdict(), bytes};
}

std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> source, TextEncoding encoding,
                                        const std::string& name) {
  return std::make_unique<DecodedBytes>(std::move(source), encoding, name);
}

}  // namespace descent
