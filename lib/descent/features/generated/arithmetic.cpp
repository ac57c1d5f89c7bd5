#include "descent/features/generated/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "descent/core/options.hpp"
#include "descent/features/saved_value.hpp"
#include "descent/kernels/vectorised.hpp"

namespace descent {
namespace {

/// The pairs of more columns would take longer to screen than a network takes to train.
constexpr std::size_t max_operands = 64;
constexpr std::array operators{Operator::difference, Operator::ratio, Operator::product};

inline float combined(Operator op, double left, double right) {
  const double result = op == Operator::difference ? left - right
                        : op == Operator::ratio    ? left / right
                                                   : left * right;
  return std::abs(result) <= ArithmeticFeature::largest ? static_cast<float>(result) : NAN;
}

std::vector<double> values_in(const Table& table, const Column& column, const Rows& rows) {
  std::vector<double> values(rows.size());
  std::ranges::transform(rows, values.begin(), [&](std::uint32_t row) {
    return column.offset + table.row(row)[column.slot];
  });
  return values;
}

void combine(Operator op, const std::vector<double>& left, const std::vector<double>& right,
             std::span<float> results) {
  kernels::vectorised(
      [op, a = left.data(), b = right.data(), to = results.data(), count = results.size()] {
        DESCENT_INDEPENDENT
        for (std::size_t row = 0; row < count; ++row) {
          to[row] = combined(op, a[row], b[row]);
        }
      });
}

/// Those that tell the most by themselves come first.
std::vector<const Column*> operands_of(const Screen& screen, const Directions& monotone) {
  std::vector<const Column*> columns =
      screen.sample().table().select(Role::input, ColumnKind::numeric);
  std::erase_if(columns, [&](const Column* column) { return monotone.contains(column->name); });
  std::ranges::stable_sort(columns, std::greater(),
                           [&](const Column* column) { return screen.gain_of(*column); });
  columns.resize(std::min(columns.size(), max_operands));
  std::ranges::sort(columns, {}, &Column::slot);
  return columns;
}

}  // namespace

std::vector<std::string> choice_names(Operator) { return {"-", "/", "*"}; }

float ArithmeticFeature::fill() const {
  const auto nearest =
      std::ranges::min_element(scores.scores, {}, [](float score) { return std::abs(score); });
  return scores.knots[nearest - scores.scores.begin()];
}

std::string ArithmeticFeature::name() const {
  return fmt::format("{} {} {}", left, name_of(op), right);
}

void ArithmeticFeature::encode(const Table& table, const Column& first, const Column& second,
                               std::span<const std::uint32_t> rows, Matrix encoded) const {
  const float stand_in = fill();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::span<const float> cells = table.row(rows[i]);
    const float value =
        combined(op, first.offset + cells[first.slot], second.offset + cells[second.slot]);
    encoded(i, 0) = std::isnan(value) ? stand_in : value;
  }
  scores.apply(encoded);
}

std::size_t ArithmeticFeature::count_candidates(const Table& table) {
  const std::size_t columns =
      std::min(table.select(Role::input, ColumnKind::numeric).size(), max_operands);
  return operators.size() * (columns * columns - columns) / 2;
}

std::vector<ArithmeticFeature> ArithmeticFeature::fit(const RowSet& rows, Screen& screen,
                                                      std::size_t most,
                                                      const Directions& monotone) {
  const Table& table = rows.table();
  const std::vector<const Column*> columns =
      most > 0 ? operands_of(screen, monotone) : std::vector<const Column*>();
  std::vector<std::vector<double>> operands;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (const Column* column : columns) {
    for (std::size_t earlier = 0; earlier < operands.size(); ++earlier) {
      pairs.emplace_back(earlier, operands.size());
    }
    operands.push_back(values_in(table, *column, screen.sample().rows()));
  }
  const auto values_of = [&](std::size_t candidate, std::span<float> values) {
    const auto [left, right] = pairs[candidate / operators.size()];
    combine(operators.at(candidate % operators.size()), operands[left], operands[right], values);
  };
  constexpr std::size_t max_ranked_rows = 10'000;
  const Rows ranked = rows.resample(max_ranked_rows);
  std::vector<ArithmeticFeature> features;
  for (const auto [candidate, gain] :
       screen.choose(pairs.size() * operators.size(), values_of, most)) {
    const auto [left, right] = pairs[candidate / operators.size()];
    const Operator op = operators.at(candidate % operators.size());
    std::vector<float> sorted(ranked.size());
    combine(op, values_in(table, *columns[left], ranked), values_in(table, *columns[right], ranked),
            sorted);
    std::erase_if(sorted, [](float value) { return std::isnan(value); });
    std::ranges::sort(sorted);
    if (NormalScores scores = NormalScores::fit(sorted); !scores.knots.empty()) {
      features.push_back({op, columns[left]->name, columns[right]->name, std::move(scores), gain});
    }
  }
  return features;
}

Value ArithmeticFeature::to_value(std::vector<float>& floats) const {
  scores.append_to(floats);
  return Value::map({{"operator", name_of(op)},
                     {"left", left},
                     {"right", right},
                     {"knots", scores.knots.size()},
                     {"gain", gain}});
}

ArithmeticFeature ArithmeticFeature::from_value(const Value& value,
                                                std::span<const float>& floats) {
  ArithmeticFeature feature{descent::from_value<Operator>(value.at("operator")),
                            value.at("left").text(), value.at("right").text(),
                            NormalScores::take_from(floats, value.at("knots").integer()),
                            value.at("gain").number()};
  require_saved(!feature.scores.knots.empty(), "it lacks quantiles");
  return feature;
}

}  // namespace descent
