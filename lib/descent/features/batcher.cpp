#include "descent/features/batcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/kernels/vectorised.hpp"
#include "descent/table/forms.hpp"

namespace descent {
namespace {

const Column& bound_column(const Table& table, const std::string& name, ColumnKind kind) {
  const Column& column = table.at(name);
  if (column.kind != kind) {
    throw InputError(fmt::format("the column {} is {}, but was {} in training", quote(name),
                                 name_of(column.kind), name_of(kind)));
  }
  return column;
}

}  // namespace

void Batcher::Scaler::add(const Column& column, const NumberEncoding& encoding) {
  if (runs.empty() || runs.back().slot + runs.back().count != column.slot) {
    runs.push_back({.slot = column.slot, .first = shift.size()});
  }
  ++runs.back().count;
  const NumberEncoding::InFloats floats = encoding.in_floats(column.offset);
  shift.push_back(floats.shift);
  factor.push_back(floats.factor);
  fill.push_back(floats.fill);
}

void Batcher::Scaler::apply(const float* cells, float* encoded) const {
  for (const Run& run : runs) {
    const float* from = cells + run.slot;
    const float* shifts = shift.data() + run.first;
    const float* factors = factor.data() + run.first;
    const float* fills = fill.data() + run.first;
    float* to = encoded + run.first;
    const std::size_t count = run.count;
    DESCENT_INDEPENDENT
    for (std::size_t i = 0; i < count; ++i) {
      const float scaled = (from[i] - shifts[i]) * factors[i];
      const float stand_in = fills[i];
      to[i] = std::isnan(scaled) ? stand_in : scaled;
    }
  }
}

Batcher::Batcher(const Table& table, const Encoder& encoder, RowUse use)
    : table_(&table),
      shape_(encoder.shape()),
      generated_(table, encoder.generated(), use == RowUse::training),
      first_generated_(encoder.first_generated_input()),
      use_(use),
      output_(&encoder.output()) {
  for (const NumberEncoding& encoding : encoder.numbers()) {
    const Column& column = bound_column(table, encoding.name, ColumnKind::numeric);
    if (!encoding.scores.knots.empty()) {
      ranked_.push_back({numbers_.shift.size(), &encoding.scores});
    }
    numbers_.add(column, encoding);
    if (encoding.flagged) {
      flagged_slots_.push_back(column.slot);
    }
  }
  for (const FormEncoding& encoding : encoder.forms()) {
    const Column& column = table.at(encoding.name);
    const FormIndex index(column);
    for (const std::string& form : encoding.forms) {
      forms_.emplace_back(column.slot, index.find(form).value_or(SIZE_MAX));
    }
  }
  for (const TextEncoding& encoding : encoder.texts()) {
    texts_.push_back({&bound_column(table, encoding.name(), ColumnKind::text), &encoding});
  }
  for (const CategoryEncoding& encoding : encoder.categories()) {
    const bool is_text = encoder.categories().size() - categories_.size() <= texts_.size();
    const Column& column =
        bound_column(table, encoding.name, is_text ? ColumnKind::text : ColumnKind::categorical);
    categories_.push_back(encoding.bind(column));
  }
  for (const DateEncoding& encoding : encoder.dates()) {
    dates_.push_back({&bound_column(table, encoding.name, ColumnKind::date), encoding});
  }
  if (!table.targets().empty()) {
    bind_targets(encoder);
  }
}

void Batcher::bind_targets(const Encoder& encoder) {
  weights_ = encoder.weights();
  if (!weights_.column.empty()) {
    weight_column_ = &bound_column(*table_, weights_.column, ColumnKind::numeric);
  }
  for (const NumberEncoding& encoding : output_->targets) {
    if (output_->transform != TargetTransform::none) {
      transformed_targets_.push_back(&bound_column(*table_, encoding.name, ColumnKind::numeric));
      continue;
    }
    if (encoder.task() != Task::classification || output_->targets.size() > 1) {
      numeric_targets_.add(bound_column(*table_, encoding.name, ColumnKind::numeric), encoding);
      // The losses pass over a missing target.
      numeric_targets_.fill.back() = NAN;
      continue;
    }
    const Column& column = bound_column(*table_, encoding.name, ColumnKind::categorical);
    class_targets_.push_back(
        {.slot = column.slot, .codes = places_among(column.categories, encoder.classes())});
  }
}

void Batcher::use_targets(ConstMatrix targets) {
  given_targets_ = targets;
  shape_.targets = targets.cols;
}

bool Batcher::is_costly() const {
  return ranked_.size() + generated_.inputs() + dates_.size() + texts_.size() > 0;
}

void Batcher::fill(std::span<const std::uint32_t> rows, const Batch& batch) const {
  // Shuffled rows are each a cache miss, so many are asked for before the first is needed.
  constexpr std::size_t cells_ahead = 1024;
  const std::size_t ahead = cells_ahead / std::max<std::size_t>(table_->row(0).size(), 32) + 1;
  kernels::vectorised([&] {
    std::size_t asked = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (; asked < std::min(row + ahead + 1, rows.size()); ++asked) {
        table_->prefetch(rows[asked]);
      }
      const std::span<const float> cells = table_->row(rows[row]);
      batch.ids[row] = rows[row];
      fill_inputs(cells, batch, row);
      fill_targets(cells, batch, row);
      batch.weights[row] = weight_of(cells);
    }
  });
  generated_.fill(
      rows,
      batch.numbers.row_range(0, rows.size()).col_range(first_generated_, generated_.inputs()));
  for (const auto& [input, scores] : ranked_) {
    scores->apply(batch.numbers.row_range(0, rows.size()).col_range(input, 1));
  }
}

void Batcher::fill(std::span<const std::uint32_t> rows, const Batch& batch,
                   ThreadPool& pool) const {
  constexpr std::size_t min_shared_cells = 4096;
  const std::size_t worth = min_shared_cells / table_->row(0).size() + 1;
  const std::size_t block = std::max(worth, (rows.size() + pool.size() - 1) / pool.size());
  pool.run_blocks(rows.size(), block, [&](std::size_t first, std::size_t count) {
    fill(rows.subspan(first, count), batch.row_range(first, count));
  });
}

float Batcher::weight_of(std::span<const float> cells) const {
  double weight = weights_.of_row(weight_column_, cells);
  if (!weights_.classes.empty()) {
    const std::int32_t label = class_targets_.empty()
                                   ? static_cast<std::int32_t>(table_->class_in(cells))
                                   : class_targets_.front().code_in(cells.data());
    weight *= label == unseen_category ? 0 : weights_.classes[label];
  }
  return static_cast<float>(weight / weights_.mean);
}

void Batcher::fill_inputs(std::span<const float> cells, const Batch& batch, std::size_t row) const {
  numbers_.apply(cells.data(), batch.numbers.row(row).data());
  std::size_t input = numbers_.shift.size();
  for (const std::size_t slot : flagged_slots_) {
    batch.numbers(row, input++) = std::isnan(cells[slot]) ? 1 : 0;
  }
  for (const auto& [slot, form] : forms_) {
    batch.numbers(row, input++) = form_in(cells[slot]) == form ? 1 : 0;
  }
  input += generated_.inputs();
  for (const Date& date : dates_) {
    date.encoding.encode(date.column->value_in(cells), &batch.numbers(row, input));
    input += date.encoding.inputs();
  }
  for (const auto& [column, encoding] : texts_) {
    encoding->encode(table_->text_in(*column, cells),
                     use_ == RowUse::training ? std::optional(batch.ids[row]) : std::nullopt,
                     batch.numbers.row(row).subspan(input, encoding->inputs()));
    input += encoding->inputs();
  }
  for (std::size_t column = 0; column < categories_.size(); ++column) {
    batch.codes(row, column) = categories_[column].code_in(cells.data());
  }
}

void Batcher::fill_targets(std::span<const float> cells, const Batch& batch,
                           std::size_t row) const {
  if (given_targets_.data != nullptr) {
    std::ranges::copy(given_targets_.row(batch.ids[row]), batch.targets.row(row).begin());
    return;
  }
  numeric_targets_.apply(cells.data(), batch.targets.row(row).data());
  if (output_->task == Task::classification && !numeric_targets_.runs.empty()) {
    // Rounded probabilities miss 1 by a little.
    const std::span<float> shares = batch.targets.row(row);
    const float sum = std::reduce(shares.begin(), shares.end());
    std::ranges::for_each(shares, [=](float& share) { share /= sum; });
  }
  for (std::size_t column = 0; column < transformed_targets_.size(); ++column) {
    batch.targets(row, column) =
        output_->encode_target(column, transformed_targets_[column]->value_in(cells));
  }
  for (std::size_t column = 0; column < class_targets_.size(); ++column) {
    batch.targets(row, column) = static_cast<float>(class_targets_[column].code_in(cells.data()));
  }
}

}  // namespace descent
