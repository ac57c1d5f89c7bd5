#include "descent/export/onnx_encoder.hpp"

#include <numbers>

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
    std::vector<std::int32_t> codes = encoding.codes_for(table.at(encoding.name).categories);
    codes.push_back(encoding.missing_code());
    rows.codes.push_back(
        graph.apply("Gather", {graph.list(codes), cells.by_column.at(encoding.name)}));
  }
  return rows;
}

}  // namespace descent::onnx
