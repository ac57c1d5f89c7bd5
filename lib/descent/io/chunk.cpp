#include "descent/io/chunk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "descent/core/text.hpp"

namespace descent {

std::span<double> Chunk::add_row(std::size_t line, std::span<const std::string_view> first_texts) {
  const std::size_t first = rows() * width;
  lines.push_back({line});
  if (texts.size() < first + width) {
    texts.resize(first + width);
  }
  std::ranges::copy(first_texts, &texts[first]);
  if (types.empty()) {
    return {};
  }
  numbers.resize(first);
  numbers.resize(first + width);
  return std::span(numbers).subspan(first + first_texts.size(), types.size() - first_texts.size());
}

std::string_view Chunk::text(std::size_t row, std::size_t column) {
  if (const std::string_view own = texts[row * width + column];
      !stores_numbers(column) || !own.empty()) {
    return own;
  }
  const double number = numbers[row * width + column];
  if (std::isnan(number)) {
    return {};
  }
  if (types[column] == CellType::single && number != std::floor(number)) {
    return copies.emplace_back(fmt::format("{}", static_cast<float>(number)));
  }
  return copies.emplace_back(types[column] == CellType::integer
                                 ? std::to_string(std::llround(number))
                                 : format_number(number));
}

void Chunk::keep(std::span<const std::uint32_t> kept) {
  for (std::size_t row = 0; row < kept.size(); ++row) {
    if (kept[row] == row) {
      continue;
    }
    lines[row] = lines[kept[row]];
    std::copy_n(&texts[kept[row] * width], width, &texts[row * width]);
    if (!numbers.empty()) {
      std::copy_n(&numbers[kept[row] * width], width, &numbers[row * width]);
    }
  }
  lines.resize(kept.size());
}

}  // namespace descent
