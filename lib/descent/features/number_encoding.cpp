#include "descent/features/number_encoding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/features/moments.hpp"
#include "descent/features/saved_value.hpp"

namespace descent {
namespace {

NumberEncoding number_encoding(const Column& column, const CellMoments& moments, std::size_t rows,
                               Normalize normalize) {
  const double mean = column.offset + moments.mean();
  NumberEncoding encoding{.name = column.name, .fill = mean, .flagged = moments.count() < rows};
  if (normalize != Normalize::none) {
    encoding.center = mean;
    encoding.scale = moments.deviation() < NumberEncoding::min_scale ? 1 : moments.deviation();
  }
  return encoding;
}

std::vector<float> sorted_cells(const Table& table, const Column& column,
                                std::span<const std::uint32_t> rows) {
  std::vector<float> cells;
  for (const std::uint32_t row : rows) {
    if (const float cell = table.row(row)[column.slot]; !std::isnan(cell)) {
      cells.push_back(cell);
    }
  }
  std::ranges::sort(cells);
  return cells;
}

/// Turns a standard encoding into a robust or a quantile one.
void fit_by_ranks(NumberEncoding& encoding, double offset, std::vector<float> sorted,
                  Normalize normalize) {
  if (sorted.empty()) {
    return;
  }
  encoding.center = offset + quantile_of(sorted, 0.5);
  encoding.fill = encoding.center;
  if (normalize == Normalize::robust) {
    // Where half the cells are one value, the standard deviation stays.
    const double range = quantile_of(sorted, 0.75) - quantile_of(sorted, 0.25);
    encoding.scale = range < NumberEncoding::min_scale ? encoding.scale : range;
    return;
  }
  // The very arithmetic that batches get, so that a cell lands on its knot.
  const NumberEncoding::InFloats floats = encoding.in_floats(offset);
  for (float& cell : sorted) {
    cell = (cell - floats.shift) * floats.factor;
  }
  encoding.scores = NormalScores::fit(sorted);
  if (normalize == Normalize::quantile_linear) {
    encoding.scores.straighten_tails();
  }
}

/// A double is exactly the sum of so many floats.
constexpr std::size_t floats_of_a_double = 3;

void append_exactly(double number, std::vector<float>& floats) {
  for (std::size_t part = 0; part < floats_of_a_double; ++part) {
    number -= floats.emplace_back(static_cast<float>(number));
  }
}

double take_sum(std::size_t count, std::span<const float>& floats) {
  require_saved(floats.size() >= count, "it lacks quantiles");
  const double sum =
      std::accumulate(floats.begin(), floats.begin() + static_cast<std::ptrdiff_t>(count), 0.0);
  floats = floats.subspan(count);
  require_saved(std::isfinite(sum), "its quantiles must be finite and rise");
  return sum;
}

}  // namespace

std::vector<NumberEncoding> NumberEncoding::fit(const RowSet& rows,
                                                const std::vector<const Column*>& columns,
                                                Normalize normalize) {
  const Table& table = rows.table();
  std::vector<CellMoments> moments(columns.size());
  for (const std::uint32_t row : rows.rows()) {
    const std::span<const float> cells = table.row(row);
    const double weight = rows.weight(row);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      moments[i].add(cells[columns[i]->slot], weight);
    }
  }
  std::vector<NumberEncoding> encodings;
  encodings.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    encodings.push_back(number_encoding(*columns[i], moments[i], rows.size(), normalize));
  }
  if (normalize != Normalize::standard && normalize != Normalize::none) {
    constexpr std::size_t max_ranked_rows = 100'000;
    const Rows sample = rows.resample(max_ranked_rows);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      fit_by_ranks(encodings[i], columns[i]->offset, sorted_cells(table, *columns[i], sample),
                   normalize);
    }
  }
  return encodings;
}

Value NumberEncoding::to_value(std::vector<float>& quantiles) const {
  if (scores.knots.empty()) {
    return Value::map({{"name", name},
                       {"center", center},
                       {"scale", scale},
                       {"fill", fill},
                       {"flagged", flagged},
                       {"knots", 0}});
  }
  for (const double number : {center, scale, fill}) {
    append_exactly(number, quantiles);
  }
  quantiles.insert(quantiles.end(),
                   {flagged ? 1.0F : 0.0F, static_cast<float>(scores.knots.size())});
  scores.append_to(quantiles);
  return name;
}

NumberEncoding NumberEncoding::from_value(const Value& value, std::span<const float>& quantiles) {
  NumberEncoding encoding =
      value.is_map()
          ? NumberEncoding{.name = value.at("name").text(),
                           .center = read_saved_number(value.at("center")),
                           .scale = read_saved_number(value.at("scale")),
                           .fill = read_saved_number(value.at("fill")),
                           .flagged = value.at("flagged").boolean(),
                           .scores =
                               NormalScores::take_from(quantiles, value.at("knots").integer())}
          : NumberEncoding{
                .name = value.text(),
                .center = take_sum(floats_of_a_double, quantiles),
                .scale = take_sum(floats_of_a_double, quantiles),
                .fill = take_sum(floats_of_a_double, quantiles),
                .flagged = take_sum(1, quantiles) != 0,
                .scores = NormalScores::take_from(
                    quantiles, std::llround(std::clamp(take_sum(1, quantiles), -1.0, 1e9)))};
  require_saved(encoding.scale >= NumberEncoding::min_scale, "'scale' must be positive");
  return encoding;
}

}  // namespace descent
