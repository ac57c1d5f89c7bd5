#include "descent/export/onnx_generated.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "descent/export/onnx_polylines.hpp"

namespace descent::onnx {
namespace {

Name add_arithmetic(Builder& graph, const std::vector<ArithmeticFeature>& features,
                    const std::vector<NumberEncoding>& numbers, const Table& table,
                    const Cells& cells) {
  const Name wide = graph.cast(cells.numbers, Type::float64);
  const auto value_of = [&](const std::string& name) {
    const auto place = std::ranges::find(numbers, name, &NumberEncoding::name) - numbers.begin();
    return graph.apply("Add",
                       {graph.apply("Gather", {wide, graph.list(Integers{place})}, {{"axis", 1}}),
                        graph.scalar(table.at(name).offset)});
  };
  std::vector<Name> results;
  std::vector<float> fills;
  std::vector<nn::Polyline> lines;
  for (const ArithmeticFeature& feature : features) {
    constexpr std::array operators{"Sub", "Div", "Mul"};
    results.push_back(graph.apply(operators.at(static_cast<std::size_t>(feature.op)),
                                  {value_of(feature.left), value_of(feature.right)}));
    fills.push_back(feature.fill());
    const auto& [knots, scores] = feature.scores;
    lines.push_back({knots, {scores.data(), scores.size(), 1, 1}});
  }
  const Name all = graph.join(results);
  const Name is_usable = graph.apply(
      "LessOrEqual", {graph.apply("Abs", {all}), graph.scalar(ArithmeticFeature::largest)});
  const Name filled =
      graph.apply("Where", {is_usable, graph.cast(all, Type::float32), graph.list(fills)});
  return graph.reshape(interpolate(graph, filled, lines), {lines.size()});
}

Name add_cross(Builder& graph, const CrossFeature& cross, const std::vector<Name>& digits) {
  Name key = digits[cross.columns.front()];
  for (const std::size_t column : std::span(cross.columns).subspan(1)) {
    key = graph.apply(
        "Add", {graph.apply("Mul", {key, graph.scalar(CrossFeature::radix)}), digits[column]});
  }
  // No key is negative. That one keeps the lists from being empty.
  Integers keys = cross.keys;
  keys.push_back(-1);
  Integers places(keys.size());
  std::iota(places.begin(), places.end(), 0);
  const Name place = graph.apply(
      "LabelEncoder", {key},
      {{"keys_int64s", keys}, {"values_int64s", places}, {"default_int64", places.back()}});
  return graph.reshape(graph.apply("Gather", {graph.list(cross.values), place}), {1});
}

}  // namespace

Name codes_of(Builder& graph, const CategoryEncoding& encoding, const Table& table,
              const Cells& cells) {
  std::vector<std::int32_t> codes = encoding.codes_for(table.at(encoding.name).categories);
  codes.push_back(encoding.missing_code());
  return graph.apply("Gather", {graph.list(codes), cells.by_column.at(encoding.name)});
}

void add_generated(Builder& graph, const GeneratedFeatures& features,
                   const std::vector<NumberEncoding>& numbers, const Table& table,
                   const Cells& cells, std::vector<Name>& parts) {
  if (!features.arithmetic.empty()) {
    parts.push_back(add_arithmetic(graph, features.arithmetic, numbers, table, cells));
  }
  std::vector<Name> digits;
  for (const CategoryEncoding& source : features.sources) {
    digits.push_back(
        graph.apply("Add", {graph.cast(codes_of(graph, source, table, cells), Type::int64),
                            graph.scalar<std::int64_t>(1)}));
  }
  for (const CrossFeature& cross : features.crosses) {
    parts.push_back(add_cross(graph, cross, digits));
  }
}

}  // namespace descent::onnx
