#include "descent/export/onnx_encoder.hpp"

#include <numbers>

#include "descent/export/onnx_generated.hpp"
#include "descent/export/onnx_polylines.hpp"
#include "descent/export/onnx_text.hpp"

namespace descent::onnx {
namespace {

using NumberEncodings = std::vector<NumberEncoding>;

Name scale_numbers(Builder& graph, const Name& cells, const NumberEncodings& encodings,
                   const Table& table) {
  std::vector<float> shifts;
  std::vector<float> factors;
  std::vector<float> fills;
  for (const NumberEncoding& encoding : encodings) {
    const NumberEncoding::InFloats floats = encoding.in_floats(table.at(encoding.name).offset);
    shifts.push_back(floats.shift);
    factors.push_back(floats.factor);
    fills.push_back(floats.fill);
  }
  const Name shifted = graph.apply("Sub", {cells, graph.list(shifts)});
  const Name scaled = graph.apply("Mul", {shifted, graph.list(factors)});
  return graph.apply("Where", {graph.apply("IsNaN", {scaled}), graph.list(fills), scaled});
}

Name gather_columns(Builder& graph, const Name& matrix, const Integers& columns) {
  return graph.apply("Gather", {matrix, graph.list(columns)}, {{"axis", 1}});
}

/// Maps the columns that have knots to their normal scores, and leaves the others.
Name score_numbers(Builder& graph, const Name& scaled, const NumberEncodings& encodings) {
  std::vector<nn::Polyline> lines;
  Integers ranked;
  // Each column's place in the scaled numbers with the scores beside them.
  Integers sources;
  for (const NumberEncoding& encoding : encodings) {
    const auto& [knots, scores] = encoding.scores;
    const std::int64_t column = std::ssize(sources);
    sources.push_back(knots.empty() ? column : std::ssize(encodings) + std::ssize(lines));
    if (!knots.empty()) {
      lines.push_back({knots, {scores.data(), scores.size(), 1, 1}});
      ranked.push_back(column);
    }
  }
  if (lines.empty()) {
    return scaled;
  }
  const bool all_ranked = lines.size() == encodings.size();
  const Name chosen = all_ranked ? scaled : gather_columns(graph, scaled, ranked);
  const Name scored = graph.reshape(interpolate(graph, chosen, lines), {lines.size()});
  return all_ranked ? scored : gather_columns(graph, graph.join({scaled, scored}), sources);
}

void add_numbers(Builder& graph, const Name& cells, const NumberEncodings& encodings,
                 const Table& table, std::vector<Name>& parts) {
  parts.push_back(score_numbers(graph, scale_numbers(graph, cells, encodings, table), encodings));
  Integers flagged;
  for (std::int64_t column = 0; column < std::ssize(encodings); ++column) {
    if (encodings[column].flagged) {
      flagged.push_back(column);
    }
  }
  if (!flagged.empty()) {
    const Name missing = graph.apply("IsNaN", {gather_columns(graph, cells, flagged)});
    parts.push_back(graph.cast(missing, Type::float32));
  }
}

/// sin(angle) and cos(angle) side by side, as (-1)^n sin(angle - (n - lead) pi) with a lead of 0 or
/// 1/2. Runtimes lack a cosine of doubles; and near a zero all digits count, since an embedding may
/// have one knot at sin(0) and the next at sin(pi), which is 1e-16 for the double nearest to pi.
Name sine_and_cosine(Builder& graph, const Name& angle) {
  constexpr double rest_of_pi = 1.2246467991473532e-16;
  const Name pi = graph.scalar(std::numbers::pi);
  const Name lead = graph.list(std::vector{0.0, 0.5});
  const Name half_turns = graph.apply("Add", {graph.apply("Div", {angle, pi}), lead});
  const Name n = graph.apply("Round", {half_turns});
  const Name zero_at = graph.apply("Sub", {n, lead});
  const Name rough = graph.apply("Sub", {angle, graph.apply("Mul", {zero_at, pi})});
  const Name rest = graph.apply("Mul", {zero_at, graph.scalar(rest_of_pi)});
  const Name sine = graph.apply("Sin", {graph.apply("Sub", {rough, rest})});
  return graph.apply("Mul", {graph.apply("Pow", {graph.scalar(-1.0), n}), sine});
}

/// By Hinnant's "chrono-Compatible Low-Level Date Algorithms", in which a year begins in March.
Name day_of_month(Builder& graph, const Name& seconds) {
  const auto times = [&](const Name& x, double factor) {
    return graph.apply("Mul", {x, graph.scalar(factor)});
  };
  const auto over = [&](const Name& x, double divisor) {
    return graph.apply("Floor", {graph.apply("Div", {x, graph.scalar(divisor)})});
  };
  const auto plus = [&](const Name& x, const Name& y) { return graph.apply("Add", {x, y}); };
  const auto minus = [&](const Name& x, const Name& y) { return graph.apply("Sub", {x, y}); };
  const Name days = plus(over(seconds, seconds_per_day), graph.scalar(719'468.0));
  const Name of_era = minus(days, times(over(days, 146'097), 146'097));
  const Name leap_days =
      plus(minus(over(of_era, 1460), over(of_era, 36'524)), over(of_era, 146'096));
  const Name year = over(minus(of_era, leap_days), 365);
  const Name of_year = minus(of_era, minus(plus(times(year, 365), over(year, 4)), over(year, 100)));
  const Name month = over(plus(times(of_year, 5), graph.scalar(2.0)), 153);
  const Name first = over(plus(times(month, 153), graph.scalar(2.0)), 5);
  return plus(minus(of_year, first), graph.scalar(1.0));
}

void add_date(Builder& graph, const Name& seconds, const DateEncoding& encoding,
              std::vector<Name>& parts) {
  const Name centred = graph.apply("Sub", {seconds, graph.scalar(encoding.center)});
  std::vector<Name> inputs{graph.apply("Div", {centred, graph.scalar(encoding.scale)})};
  for (const double period : encoding.periods) {
    const Name turns = graph.apply("Div", {seconds, graph.scalar(period)});
    const Name fraction = graph.apply("Sub", {turns, graph.apply("Floor", {turns})});
    const Name angle = graph.apply("Mul", {fraction, graph.scalar(2 * std::numbers::pi)});
    inputs.push_back(sine_and_cosine(graph, angle));
  }
  if (encoding.has_day_of_month) {
    const Name day = graph.apply("Sub", {day_of_month(graph, seconds), graph.scalar(16.0)});
    inputs.push_back(graph.apply("Div", {day, graph.scalar(9.0)}));
  }
  const Name missing = graph.apply("IsNaN", {seconds});
  const Name rounded = graph.cast(graph.join(inputs), Type::float32);
  parts.push_back(graph.apply("Where", {missing, graph.scalar(0.0F), rounded}));
  if (encoding.flagged) {
    parts.push_back(graph.cast(missing, Type::float32));
  }
}

}  // namespace

EncodedRows add_encoder(Builder& graph, const Encoder& encoder, const Table& table,
                        const Cells& cells) {
  std::vector<Name> parts;
  if (!encoder.numbers().empty()) {
    add_numbers(graph, cells.numbers, encoder.numbers(), table, parts);
  }
  for (const FormEncoding& encoding : encoder.forms()) {
    for (const std::string& form : encoding.forms) {
      parts.push_back(graph.cast(cells.forms.at({encoding.name, form}), Type::float32));
    }
  }
  add_generated(graph, encoder.generated(), encoder.numbers(), table, cells, parts);
  for (const DateEncoding& encoding : encoder.dates()) {
    add_date(graph, cells.by_column.at(encoding.name), encoding, parts);
  }
  for (const TextEncoding& encoding : encoder.texts()) {
    if (encoding.inputs() > 0) {
      parts.push_back(add_text(graph, cells.texts.at(encoding.name()), encoding));
    }
  }
  EncodedRows rows{.numbers = parts.empty() ? Name() : graph.join(parts), .codes = {}};
  for (const CategoryEncoding& encoding : encoder.categories()) {
    rows.codes.push_back(codes_of(graph, encoding, table, cells));
  }
  return rows;
}

}  // namespace descent::onnx
