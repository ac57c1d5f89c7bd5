#include "descent/io/text_decoder.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <optional>
#include <ranges>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/io/byte_scan.hpp"

namespace descent {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

using Iconv = std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)>;

/// Null for an unknown encoding.
Iconv open_iconv(const std::string& encoding) {
  const iconv_t handle = iconv_open("UTF-8", encoding.c_str());
  return {reinterpret_cast<std::intptr_t>(handle) == -1 ? nullptr : handle, iconv_close};
}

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

/// How many bytes at the front are whole characters of UTF-8.
std::size_t utf8_length(std::string_view bytes) {
  std::size_t length = ascii_length(bytes);
  for (utf8proc_int32_t code = 0; length < bytes.size();) {
    const utf8proc_ssize_t size =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()) + length,
                         static_cast<utf8proc_ssize_t>(bytes.size() - length), &code);
    if (size <= 0) {
      break;
    }
    length += size;
    length += ascii_length(bytes.substr(length));
  }
  return length;
}

/// The first byte of its UTF-8, 0 if it is invalid, or nothing if it only starts a character.
std::optional<char> decode_byte(const Iconv& handle, char byte) {
  std::array<char, 16> text{};
  char* from = &byte;
  char* to = text.data();
  std::size_t left = 1;
  std::size_t room = text.size();
  iconv(handle.get(), &from, &left, &to, &room);
  const bool is_cut = left > 0 && errno == EINVAL;
  iconv(handle.get(), nullptr, nullptr, &to, &room);
  return is_cut ? std::nullopt : std::optional(text.front());
}

bool is_single_byte_ascii(const Iconv& handle) {
  return std::ranges::all_of(std::views::iota(1, 256), [&](int code) {
    const std::optional<char> letter = decode_byte(handle, static_cast<char>(code));
    return letter && (code >= 0x80 || *letter == code);
  });
}

class DecodedBytes final : public ByteSource {
 public:
  DecodedBytes(std::unique_ptr<ByteSource> source, std::string encoding, bool is_inherited,
               std::string name)
      : source_(std::move(source)),
        encoding_(std::move(encoding)),
        name_(std::move(name)),
        iconv_(encoding_ == utf8 ? Iconv(nullptr, iconv_close) : open_iconv(encoding_)) {
    if (encoding_ != utf8 && !iconv_) {
      fail("this machine's iconv does not know the encoding " + encoding_);
    }
    if (is_inherited && iconv_) {
      may_be_utf8_ = is_single_byte_ascii(iconv_);
      needs_zero_bytes_ = !decode_byte(iconv_, '\n');
    }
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
    constexpr std::size_t longest_character = 8;
    lines_ += count_letter(text_, '\n');
    delivered_ = 0;
    at_end_ = append_bytes(*source_, block, raw_) < block;
    yield_to_utf8();
    iconv_ && !may_be_utf8_ ? convert() : take_utf8();
    if (const std::size_t zero = text_.find('\0'); zero != std::string::npos) {
      text_.resize(zero);
      fail("a zero byte shows UTF-16, or a binary or damaged file", "utf-16le");
    }
    // A character may go on in the next block.
    if (raw_.size() > (at_end_ ? 0 : longest_character)) {
      fail(fmt::format("the byte 0x{:02X} is not {}", static_cast<std::uint8_t>(raw_.front()),
                       iconv_ ? encoding_ : "UTF-8"));
    }
  }

  /// The first block with more than ASCII decides for the whole file. Text in a single-byte
  /// encoding is hardly ever valid UTF-8 by chance, as one in GBK may be.
  void yield_to_utf8() {
    constexpr std::size_t longest_cut = 3;
    if (std::exchange(needs_zero_bytes_, false) && raw_.find('\0') == std::string::npos) {
      iconv_.reset();
    } else if (may_be_utf8_) {
      const std::size_t length = utf8_length(raw_);
      may_be_utf8_ = raw_.size() - length <= (at_end_ ? 0 : longest_cut);
      if (may_be_utf8_ && ascii_length(raw_) < length) {
        iconv_.reset();
      }
    }
  }

  /// This and `convert` move whole characters from `raw_` to `text_`.
  void take_utf8() {
    const std::size_t length = utf8_length(raw_);
    text_.swap(raw_);
    raw_.assign(text_, length);
    text_.resize(length);
  }

  void convert() {
    constexpr std::size_t max_growth = 4;
    text_.resize(max_growth * (raw_.size() + 1));
    char* from = raw_.data();
    char* to = text_.data();
    std::size_t left = raw_.size();
    std::size_t room = text_.size();
    iconv(iconv_.get(), &from, &left, &to, &room);
    if (at_end_) {
      // Some encodings hold a letter back, in case an accent follows.
      iconv(iconv_.get(), nullptr, nullptr, &to, &room);
    }
    text_.resize(text_.size() - room);
    raw_.erase(0, raw_.size() - left);
  }

  [[noreturn]] void fail(std::string_view fault, std::string_view example = "windows-1252") const {
    // The encoding that has just failed is no advice.
    if (iconv_ && (example == encoding_ || example == "windows-1252")) {
      throw InputError(
          fmt::format("{}:{}: {}; save the file as UTF-8, or set data.encoding to another of the "
                      "names that `iconv --list` shows",
                      name_, lines_ + count_letter(text_, '\n') + 1, fault));
    }
    throw InputError(
        fmt::format("{}:{}: {}; save the file as UTF-8, or name its encoding in data.encoding, as "
                    "in --set data.encoding={}",
                    name_, lines_ + count_letter(text_, '\n') + 1, fault, example));
  }

  std::unique_ptr<ByteSource> source_;
  std::string encoding_;
  std::string name_;
  /// Null for UTF-8, which only needs checking.
  Iconv iconv_;
  bool may_be_utf8_ = false;
  /// As UTF-16 and UTF-32 do, for each line end.
  bool needs_zero_bytes_ = false;
  std::string raw_;
  std::string text_;
  std::size_t delivered_ = 0;
  /// Before `text_`.
  std::size_t lines_ = 0;
  bool at_end_ = false;
};

}  // namespace

bool is_encoding(const std::string& name) {
  // An empty name means the locale's, and a suffix such as //IGNORE would hide faults.
  return !name.empty() && name.find('/') == std::string::npos && open_iconv(name) != nullptr;
}

bool is_utf8(std::string_view bytes) { return utf8_length(bytes) == bytes.size(); }

std::string_view marked_encoding(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> marks{
      {{utf8_mark, utf8},
       {"\xFF\xFE\0\0"sv, "utf-32le"},
       {"\0\0\xFE\xFF"sv, "utf-32be"},
       {"\xFF\xFE", "utf-16le"},
       {"\xFE\xFF", "utf-16be"}}};
  for (const auto& [mark, encoding] : marks) {
    if (start.starts_with(mark)) {
      return encoding;
    }
  }
  return {};
}

std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> source,
                                        const std::string& encoding, bool is_inherited,
                                        const std::string& name) {
  return std::make_unique<DecodedBytes>(std::move(source), encoding, is_inherited, name);
}

}  // namespace descent
