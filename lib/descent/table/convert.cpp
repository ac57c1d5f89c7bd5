#include "descent/table/convert.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/core/text.hpp"
#include "descent/io/unicode.hpp"
#include "descent/table/convert_column.hpp"

namespace descent {
namespace {

/// Rounded probabilities may miss 1 by a little.
void check_class_columns(const Schema& schema, ParsedChunk& chunk, std::span<const float> cells,
                         std::size_t width) {
  const auto target = std::ranges::find_if(schema.columns, [](const Column& column) {
    return column.role == Role::target && column.kind != ColumnKind::ignored;
  });
  for (std::size_t row = 0; target != schema.columns.end() && row < chunk.rows(); ++row) {
    const std::span<const float> own =
        cells.subspan(row * width, width).last(schema.targets.size());
    if (const double sum = std::accumulate(own.begin(), own.end(), 0.0);
        !(std::abs(sum - 1) <= 0.051)) {
      throw InputError(fmt::format(
          "{} is one of the classes' columns, and this row's {}; make them sum to 1, or for labels "
          "that may occur together set data.task: multilabel",
          chunk.describe_cell(row, target - schema.columns.begin()),
          std::isnan(sum) ? "have a missing cell" : fmt::format("sum to {:.3g}", sum)));
    }
  }
}

}  // namespace

void UnknownCells::operator+=(const UnknownCells& later) {
  for (const auto counts : {&UnknownCells::by_column, &UnknownCells::invalid}) {
    for (const auto& [column, count] : later.*counts) {
      (this->*counts)[column].add(count.first, count.cells);
    }
  }
}

Converter::Converter(Schema schema) : schema_(std::move(schema)), width_(schema_.width()) {
  for (std::size_t index = 0; index < schema_.columns.size(); ++index) {
    const Column& column = schema_.columns[index];
    if (!column.forms.empty()) {
      forms_.try_emplace(index, column);
    }
    if (column.has_categories() && column.role != Role::group) {
      indexes_.try_emplace(index, column, schema_);
      counts_[index].resize(column.categories.size());
    }
  }
}

UnknownCells Converter::convert(ParsedChunk& chunk, const Dialect& dialect,
                                std::span<float> cells) const {
  return convert_with(chunk, dialect, cells,
                      [&](std::size_t index, const DictionaryEntry& entry, const std::string&) {
                        const auto forms = forms_.find(index);
                        return forms == forms_.end() ? std::nullopt
                                                     : forms->second.find(form_of(entry.text));
                      });
}

UnknownCells Converter::convert_with(ParsedChunk& chunk, const Dialect& dialect,
                                     std::span<float> cells,
                                     const FormOfColumn& form_of_column) const {
  UnknownCells unknown;
  ColumnFault first_fault;
  std::size_t faulty_column = 0;
  for (std::size_t index = 0; index < schema_.columns.size() && chunk.rows() > 0; ++index) {
    const Column& column = schema_.columns[index];
    if (column.kind == ColumnKind::ignored) {
      continue;
    }
    if (column.kind != ColumnKind::numeric) {
      chunk.parse_as_entries(index, column.kind);
    }
    const auto categories = indexes_.find(index);
    auto [fault, count, invalid] = convert_column(
        schema_, index, chunk, dialect.date_orders[index],
        categories == indexes_.end() ? nullptr : &categories->second,
        std::bind_front(std::cref(form_of_column), index), cells.subspan(column.slot), width_);
    if (const auto forms = forms_.find(index); forms != forms_.end()) {
      forms->second.replace_sentinels(cells.subspan(column.slot), width_);
    }
    if (fault.row < first_fault.row) {
      first_fault = std::move(fault);
      faulty_column = index;
    }
    if (invalid.cells > 0) {
      unknown.invalid.emplace(index, std::move(invalid));
    }
    if (count.cells > 0) {
      unknown.by_column.emplace(index, std::move(count));
    }
  }
  if (const auto& [row, reason, is_ambiguous] = first_fault; !reason.empty()) {
    const Column& column = schema_.columns[faulty_column];
    const std::string text(is_ambiguous ? "" : trim(chunk.cell_text(row, faulty_column)));
    throw CellError({{chunk.describe_cell(row, faulty_column) + ' ' + reason, column.name,
                      column.kind, column.role, text}});
  }
  if (schema_.has_class_columns()) {
    check_class_columns(schema_, chunk, cells, width_);
  }
  chunk.source().throw_failure();
  return unknown;
}

UnknownCells Converter::learn_and_convert(ParsedChunk& chunk, const Dialect& dialect,
                                          CellStore& cells, RowsOf rows) {
  for (const auto& entry : indexes_) {
    if (rows == RowsOf::training || schema_.columns[entry.first].role != Role::target) {
      learn(chunk, entry.first);
    }
  }
  rows_ = cells.cells().size() / width_;
  return convert_with(
      chunk, dialect, cells.extend(chunk.rows() * width_),
      [&](std::size_t index, const DictionaryEntry& entry, const std::string& fault) {
        return learn_form(chunk, index, entry, fault, rows);
      });
}

std::optional<std::size_t> Converter::learn_form(ParsedChunk& chunk, std::size_t index,
                                                 const DictionaryEntry& entry,
                                                 const std::string& fault, RowsOf rows) {
  Column& column = schema_.columns[index];
  const std::string form = form_of(entry.text);
  std::optional<std::size_t> place = forms_[index].find(form);
  const bool may_learn = schema_.format == current_format &&
                         column.invalid == InvalidCells::error &&
                         column.forms.size() < max_categories && rows == RowsOf::training;
  if (!place && may_learn) {
    place = column.forms.size();
    forms_[index].add(column.forms.emplace_back(form), *place);
  }
  if (place) {
    const auto [own, is_first] = odd_cells_.try_emplace(index);
    if (is_first) {
      const std::string cell = chunk.describe_cell(entry.first_row, index);
      own->second = {
          {cell + ' ' + fault, column.name, column.kind, column.role, std::string(entry.text)},
          cell,
          rows_ + entry.first_row};
    }
    own->second.counts[form] += entry.rows;
  }
  return place;
}

void Converter::learn(ParsedChunk& chunk, std::size_t index) {
  Column& column = schema_.columns[index];
  CategoryIndex& known = indexes_.at(index);
  chunk.parse_as_entries(index, column.kind);
  const bool are_classes = column.role == Role::target;
  const std::size_t max_values = column.kind == ColumnKind::text ? max_texts : max_categories;
  std::vector<std::size_t>& counts = counts_[index];
  for (const DictionaryEntry& entry : chunk.column(index).dictionary) {
    if (entry.is_missing_in(column)) {
      continue;
    }
    const std::size_t place = known.find(entry.text, chunk.mark()).value_or(counts.size());
    if (place == (are_classes ? max_classes : max_values)) {
      throw InputError(fmt::format(
          "{} is one {} more than the limit of {}; {}", chunk.describe_cell(entry.first_row, index),
          are_classes ? "class" : "category", format_count(static_cast<double>(place)),
          are_classes ? "check data.target and data.task" : "list the column in data.ignore"));
    }
    if (place == counts.size()) {
      known.add(column.categories.emplace_back(composed(entry.text)), place);
      counts.push_back(0);
    }
    counts[place] += entry.rows;
  }
}

}  // namespace descent
