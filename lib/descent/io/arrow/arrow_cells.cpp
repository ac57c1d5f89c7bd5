#include "descent/io/arrow/arrow_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <ranges>

#include "descent/core/error.hpp"
#include "descent/core/half.hpp"
#include "descent/core/text.hpp"
#include "descent/io/text_decoder.hpp"

namespace descent {
namespace {

/// Buffers need not be aligned.
template <class T>
T item_of(const void* buffer, std::size_t index) {
  T item;
  std::memcpy(&item, static_cast<const char*>(buffer) + index * sizeof(T), sizeof(T));
  return item;
}

bool bit_of(const void* buffer, std::size_t index) {
  return (item_of<std::uint8_t>(buffer, index / 8) >> (index % 8) & 1U) != 0;
}

bool is_null(const ArrowColumn& column, std::size_t index) {
  return column.buffers.empty() ||
         (column.buffers.front() != nullptr && !bit_of(column.buffers.front(), index));
}

/// An unsigned one of 64 bits keeps its bits.
std::int64_t integer_of(const void* buffer, std::size_t index, char letter) {
  switch (letter) {
    case 'c':
      return std::int64_t{item_of<std::int8_t>(buffer, index)};
    case 'C':
      return item_of<std::uint8_t>(buffer, index);
    case 's':
      return item_of<std::int16_t>(buffer, index);
    case 'S':
      return item_of<std::uint16_t>(buffer, index);
    case 'i':
      return item_of<std::int32_t>(buffer, index);
    case 'I':
      return item_of<std::uint32_t>(buffer, index);
    default:
      return item_of<std::int64_t>(buffer, index);
  }
}

/// Little-endian two's complement.
double wide_integer_of(const void* buffer, std::size_t index, std::size_t bytes) {
  const std::size_t words = bytes / 4;
  const bool is_negative = item_of<std::int32_t>(buffer, (index + 1) * words - 1) < 0;
  double size = 0;
  for (std::size_t word = words; word-- > 0;) {
    const auto bits = item_of<std::uint32_t>(buffer, index * words + word);
    size = size * 0x1p32 + (is_negative ? ~bits : bits);
  }
  return is_negative ? -size - 1 : size;
}

/// With every digit.
std::string decimal_text(const void* buffer, std::size_t index, std::size_t bytes, int places) {
  std::vector<std::uint32_t> words(bytes / 4);
  std::memcpy(words.data(), static_cast<const char*>(buffer) + index * bytes, bytes);
  const bool is_negative = words.back() >> 31U != 0;
  for (bool carries = true; std::uint32_t& word : words) {
    word = is_negative ? ~word + (carries ? 1 : 0) : word;
    carries = carries && word == 0;
  }
  std::string text(std::max(-places, 0), '0');
  while (std::ranges::any_of(words, std::identity()) || std::ssize(text) <= places) {
    std::uint64_t rest = 0;
    for (std::uint32_t& word : std::views::reverse(words)) {
      rest = rest << 32U | word;
      word = static_cast<std::uint32_t>(rest / 10);
      rest %= 10;
    }
    text.insert(0, 1, static_cast<char>('0' + rest));
  }
  text.insert(text.size() - std::max(places, 0), places > 0 ? "." : "");
  return is_negative ? '-' + text : text;
}

/// In UTC. One outside the years that can be written is left as a number, to be refused as a date.
std::string iso_text(std::int64_t ticks, std::int64_t per_second) {
  const std::int64_t per_day = per_second == 0 ? 1 : 86'400 * per_second;
  const std::int64_t rest = (ticks % per_day + per_day) % per_day;
  const std::int64_t days = ticks / per_day - (ticks % per_day < 0 ? 1 : 0);
  if (days < -719'162 || days > 2'932'896) {
    return fmt::format("day {} from 1970", days);
  }
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  std::string text = fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                                 unsigned{date.day()});
  if (rest > 0) {
    const std::int64_t seconds = rest / per_second;
    const std::int64_t nanoseconds = rest % per_second * (1'000'000'000 / per_second);
    text += fmt::format(" {:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    text += nanoseconds > 0 ? fmt::format(".{:09}", nanoseconds) : "";
    // Arrow reads back no more digits than the unit has.
    while (nanoseconds > 0 && text.ends_with("000")) {
      text.resize(text.size() - 3);
    }
  }
  return text;
}

std::string uuid_text(std::string_view bytes) {
  std::string text;
  for (std::size_t place = 0; place < bytes.size(); ++place) {
    text += fmt::format("{}{:02x}", place >= 4 && place <= 10 && place % 2 == 0 ? "-" : "",
                        static_cast<unsigned char>(bytes[place]));
  }
  return text;
}

/// Up to 12 bytes lie in the view itself, and more in one of the buffers after it.
std::string_view viewed_text(const ArrowColumn& column, std::size_t index) {
  const char* view = static_cast<const char*>(column.buffers[1]) + 16 * index;
  const auto size = item_of<std::uint32_t>(view, 0);
  if (size <= 12) {
    return {view + 4, size};
  }
  return {static_cast<const char*>(column.buffers[2 + item_of<std::uint32_t>(view, 2)]) +
              item_of<std::uint32_t>(view, 3),
          size};
}

}  // namespace

ArrowCells::ArrowCells(const ArrowField& field, bool spells_decimals)
    : name_(field.name),
      is_typed_(field.is_typed),
      spells_decimals_(spells_decimals),
      index_letter_(field.index_format.empty() ? '\0' : field.index_format.front()) {
  const std::string& format = field.format;
  const auto is_one_of = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format) != std::string_view::npos;
  };
  letter_ = format.empty() ? '\0' : format.front();
  is_binary_ = is_one_of("zZ") || format == "vz" || format.starts_with("w:");
  if (is_one_of("cCsSiIlL") || is_one_of("efg")) {
    type_ = is_one_of("efg") ? Type::real : Type::integer;
  } else if (is_one_of("uUzZ")) {
    type_ = Type::string;
    letter_ = is_one_of("uz") ? 'i' : 'l';
  } else if (is_one_of("nb")) {
    type_ = format == "n" ? Type::null : Type::boolean;
  } else if (format == "vu" || format == "vz") {
    type_ = Type::string_view;
  } else if (format.starts_with("w:")) {
    type_ = Type::fixed_binary;
    item_bytes_ = std::stoul(format.substr(2));
  } else if (const std::vector<std::string> parts = split(format, ',');
             format.starts_with("d:") && parts.size() > 1) {
    type_ = Type::decimal;
    decimal_places_ = std::stoi(parts[1]);
    divisor_ = std::pow(10.0, decimal_places_);
    item_bytes_ = parts.size() > 2 ? std::stoul(parts[2]) / 8 : item_bytes_;
  } else if (format.size() >= 3 && format.front() == 't' && format[1] != 'i') {
    parse_temporal(format);
  }
}

/// `t`; `d` for a date, `s` for a timestamp, `t` for a time of day or `D` for a duration; a unit.
void ArrowCells::parse_temporal(std::string_view format) {
  type_ = format[1] == 'd' || format[1] == 's' ? Type::timestamp : Type::duration;
  has_zone_ = format[1] == 's' && !format.ends_with(':');
  letter_ = format == "tdD" || format == "tts" || format == "ttm" ? 'i' : 'l';
  divisor_ = format == "tdD" ? 0 : std::pow(1000.0, std::string_view("smun").find(format[2]));
}

CellType ArrowCells::cell_type() const {
  if (type_ == Type::timestamp) {
    return has_zone_ ? CellType::zoned_date : CellType::date;
  }
  if (index_letter_ != 0 && is_typed_) {
    return CellType::category;
  }
  if (type_ == Type::integer) {
    return CellType::integer;
  }
  if (type_ == Type::real || type_ == Type::decimal || type_ == Type::duration) {
    return type_ == Type::real && letter_ == 'f' ? CellType::single : CellType::real;
  }
  return is_typed_ ? CellType::string : CellType::untyped;
}

double ArrowCells::number_at(const ArrowColumn& column, std::size_t index) const {
  const void* values = column.buffers[1];
  if (type_ == Type::decimal) {
    return wide_integer_of(values, index, item_bytes_) / divisor_;
  }
  switch (letter_) {
    case 'g':
      return item_of<double>(values, index);
    case 'f':
      return item_of<float>(values, index);
    case 'e':
      return half_value(item_of<std::uint16_t>(values, index));
    case 'L':
      return static_cast<double>(item_of<std::uint64_t>(values, index));
    default:
      return static_cast<double>(integer_of(values, index, letter_)) / divisor_;
  }
}

std::string_view ArrowCells::stored_text(const ArrowColumn& column, std::size_t index) const {
  const void* values = column.buffers[1];
  if (type_ == Type::string_view) {
    return viewed_text(column, index);
  }
  if (type_ == Type::fixed_binary) {
    return {static_cast<const char*>(values) + index * item_bytes_, item_bytes_};
  }
  const std::int64_t start = integer_of(values, index, letter_);
  const auto size = static_cast<std::size_t>(integer_of(values, index + 1, letter_) - start);
  // Only a null may point nowhere.
  return {size == 0 ? "" : static_cast<const char*>(column.buffers[2]) + start, size};
}

std::string_view ArrowCells::text_at(const ArrowColumn& column, std::size_t index,
                                     Chunk& chunk) const {
  const void* values = column.buffers[1];
  switch (type_) {
    case Type::boolean:
      return bit_of(values, index) ? "true" : "false";
    case Type::fixed_binary:
    case Type::string_view:
    case Type::string: {
      const std::string_view text = stored_text(column, index);
      if (constexpr std::size_t uuid_bytes = 16;
          type_ == Type::fixed_binary && item_bytes_ == uuid_bytes) {
        return chunk.copies.emplace_back(uuid_text(text));
      }
      return !is_binary_ || is_utf8(text)
                 ? text
                 : throw InputError(fmt::format("column {} holds binary data that is no UTF-8 "
                                                "text; drop it or list it in data.ignore",
                                                quote(name_)));
    }
    case Type::timestamp:
      return chunk.copies.emplace_back(
          iso_text(integer_of(values, index, letter_), static_cast<std::int64_t>(divisor_)));
    case Type::decimal:
      return chunk.copies.emplace_back(decimal_text(values, index, item_bytes_, decimal_places_));
    case Type::integer:
      return chunk.copies.emplace_back(letter_ == 'L'
                                           ? std::to_string(item_of<std::uint64_t>(values, index))
                                           : std::to_string(integer_of(values, index, letter_)));
    default:
      return chunk.copies.emplace_back(format_number(number_at(column, index)));
  }
}

void ArrowCells::copy(const ArrowColumn& column, std::size_t first, Chunk& chunk,
                      std::size_t place) const {
  const ArrowColumn& values = index_letter_ != 0 ? *column.dictionary : column;
  const bool stores_numbers = chunk.stores_numbers(place);
  for (std::size_t row = 0; row < chunk.rows(); ++row) {
    std::size_t index = column.offset + first + row;
    bool is_missing = type_ == Type::null || is_null(column, index);
    if (!is_missing && index_letter_ != 0) {
      index = values.offset + integer_of(column.buffers[1], index, index_letter_);
      is_missing = is_null(values, index);
    }
    const std::size_t cell = row * chunk.width + place;
    if (stores_numbers) {
      chunk.numbers[cell] = is_missing ? NAN : number_at(values, index);
    }
    // A double cannot hold all digits of a long ID or amount.
    const bool needs_text = !stores_numbers || (spells_decimals_ && type_ == Type::decimal) ||
                            ((type_ == Type::integer || type_ == Type::decimal) &&
                             std::abs(chunk.numbers[cell]) * std::min(divisor_, 1e4) >= 1e15);
    chunk.texts[cell] =
        needs_text && !is_missing ? text_at(values, index, chunk) : std::string_view();
  }
}

}  // namespace descent
