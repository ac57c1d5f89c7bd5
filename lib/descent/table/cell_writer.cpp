#include "descent/table/cell_writer.hpp"

#include <cmath>

#include "descent/io/cells/quantity.hpp"

namespace descent {
namespace {

/// So many distinct cells of a column are remembered, besides its categories.
constexpr std::size_t max_remembered = 10'000;

/// Whether a marker or a rename may give a cell of the column another meaning than its own.
bool has_replacements(const Schema& schema, const Column& column) {
  return !schema.missing.empty() || !column.missing.empty() || !schema.rename.everywhere.empty() ||
         schema.rename.columns.contains(column.name);
}

bool replaces_numbers(const Schema& schema, const Column& column) {
  const auto has_digit = [](const std::string& text) {
    return text.find_first_of("0123456789") != std::string::npos;
  };
  return std::ranges::any_of(schema.missing, has_digit) ||
         std::ranges::any_of(column.missing, has_digit) ||
         std::ranges::any_of(schema.rename.everywhere, has_digit,
                             [](const auto& pair) { return pair.first; }) ||
         schema.rename.columns.contains(column.name);
}

}  // namespace

CellWriter::CellWriter(const Schema& schema, std::size_t rows)
    : rows_(RowReader(schema).table(), rows), common_(schema) {
  common_.columns = std::vector<Column>();
  common_.targets.clear();
  common_.layout.names = std::vector<std::string>();
  for (const Column& column : table().columns()) {
    Memory& memory = memories_.emplace_back();
    if (!column.is_input()) {
      continue;
    }

    memory.is_plain = column.kind == ColumnKind::numeric && column.unit != units::percent &&
                      !replaces_numbers(schema, column);
    memory.forms = FormIndex(column);
    memory.of_text[""] = {{NAN, NAN}};
    for (std::size_t place = 0;
         place < column.categories.size() && !has_replacements(schema, column); ++place) {
      memory.of_text[column.categories[place]] = {{static_cast<float>(place)}};
    }
  }
}

void CellWriter::set(std::size_t row, std::size_t column, double number) {
  const Column& own = table().columns()[column];
  Memory& memory = memories_[column];
  if (std::isnan(number)) {
    store(row, own, {{NAN, NAN}});
  } else if (memory.is_plain && std::abs(number) < 1e38) {
    const std::span<float> cell = rows_.row(row).subspan(own.slot, 1);
    cell.front() = static_cast<float>(number - own.offset);
    memory.forms.replace_sentinels(cell, 1);
  } else if (const auto known = memory.of_number.find(number); known != memory.of_number.end()) {
    store(row, own, known->second);
  } else {
    const Converted converted = convert(column, number);
    store(row, own, converted);
    if (memory.of_number.size() < max_remembered) {
      memory.of_number[number] = converted;
    }
  }
}

void CellWriter::set(std::size_t row, std::size_t column, std::string_view text) {
  const Column& own = table().columns()[column];
  auto& memory = memories_[column].of_text;
  if (const auto known = memory.find(text); known != memory.end()) {
    store(row, own, known->second);
    return;
  }
  const Converted converted = convert(column, std::string(text));
  store(row, own, converted);
  if (memory.size() < own.categories.size() + max_remembered) {
    memory.emplace(text, converted);
  }
}

CellWriter::Converted CellWriter::convert(std::size_t column, Cell cell) {
  std::unique_ptr<RowReader>& reader = memories_[column].reader;
  if (!reader) {
    Schema alone = common_;
    alone.columns = {table().columns()[column]};
    reader = std::make_unique<RowReader>(alone);
  }
  const Column& own = reader->table().columns().front();
  MemoryLog unheard;
  reader->read({NamedRow{{own.name, std::move(cell)}}}, unheard);
  const std::span<const float> cells = reader->table().row(0);
  Converted converted;
  std::ranges::copy(cells, converted.cells.begin());
  if (own.kind == ColumnKind::text && cells.front() >= static_cast<float>(own.categories.size())) {
    converted.text = reader->table().text_in(own, cells);
  }
  return converted;
}

void CellWriter::store(std::size_t row, const Column& column, const Converted& converted) {
  std::copy_n(converted.cells.begin(), column.width(), &rows_.row(row)[column.slot]);
  if (!converted.text.empty()) {
    rows_.set_text(row, column, converted.text);
  }
}

}  // namespace descent
