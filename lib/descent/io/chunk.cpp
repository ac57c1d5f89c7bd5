#include "descent/io/chunk.hpp"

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
  if (end_of_numbers == 0) {
    return {};
  }
  numbers.resize(first);
  numbers.resize(first + width);
  return std::span(numbers).subspan(first + first_number, end_of_numbers - first_number);
}

std::string_view Chunk::text(std::size_t row, std::size_t column) {
  if (!stores_numbers(column)) {
    return texts[row * width + column];
  }
  const double number = numbers[row * width + column];
  return std::isnan(number) ? std::string_view() : copies.emplace_back(format_number(number));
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
