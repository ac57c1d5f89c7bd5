#include "descent/export/onnx_polylines.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace descent::onnx {
namespace {

using Polylines = std::span<const nn::Polyline>;

/// [count, lines]: each line's knots `first`, `first + step`, ... Where no bin begins it holds NaN,
/// which no number reaches.
Name spaced_knots(Builder& graph, Polylines lines, std::size_t first, std::size_t step,
                  std::size_t count) {
  std::vector<float> knots;
  for (std::size_t bin = first; bin < first + count * step; bin += step) {
    for (const nn::Polyline& line : lines) {
      const bool begins = bin + 1 < line.knots.size();
      knots.push_back(begins ? line.knots[bin] : std::numeric_limits<float>::quiet_NaN());
    }
  }
  return graph.constant({count, lines.size()}, knots, "knots");
}

/// A binary search in all columns at once. Each round finds one more bit of the bin's index.
Name find_bins(Builder& graph, const Name& x, Polylines lines, std::size_t max_bins) {
  const std::size_t bins = std::bit_ceil(std::max<std::size_t>(max_bins, 2));
  const auto reaches = [&](const Name& knot) {
    return graph.cast(graph.apply("LessOrEqual", {knot, x}), Type::int32);
  };
  Name bits = reaches(spaced_knots(graph, lines, bins / 2, bins, 1));
  for (std::size_t step = bins / 2; step > 1; step /= 2) {
    const Name middles = spaced_knots(graph, lines, step / 2, step, bins / step);
    const Name bit = reaches(graph.apply("GatherElements", {middles, bits}));
    bits = graph.apply("Add", {graph.apply("Add", {bits, bits}), bit});
  }
  return bits;
}

/// The bins of all lines, one line after the other.
struct BinTables {
  std::vector<std::int32_t> first_bins;
  std::vector<float> starts;
  std::vector<float> lengths;
  std::vector<float> values;
  std::vector<float> rises;

  void add(const nn::Polyline& line) {
    first_bins.push_back(static_cast<std::int32_t>(starts.size()));
    for (std::size_t bin = 0; bin + 1 < line.knots.size(); ++bin) {
      starts.push_back(line.knots[bin]);
      lengths.push_back(line.knots[bin + 1] - line.knots[bin]);
      for (std::size_t i = 0; i < line.values.cols; ++i) {
        values.push_back(line.values(bin, i));
        rises.push_back(line.values(bin + 1, i) - line.values(bin, i));
      }
    }
  }
};

}  // namespace

Name interpolate(Builder& graph, const Name& x, Polylines lines) {
  BinTables tables;
  std::size_t max_bins = 0;
  for (const nn::Polyline& line : lines) {
    tables.add(line);
    max_bins = std::max(max_bins, line.knots.size() - 1);
  }
  const Name own_bins = find_bins(graph, x, lines, max_bins);
  const Name bins = graph.apply("Add", {own_bins, graph.list(tables.first_bins)});
  const auto look_up = [&](const Shape& shape, const std::vector<float>& table) {
    return graph.apply("Gather", {graph.constant(shape, table, "bins"), bins});
  };

  const std::size_t count = tables.starts.size();
  const Name beyond_start = graph.apply("Sub", {x, look_up({count}, tables.starts)});
  const Name ratio = graph.apply("Div", {beyond_start, look_up({count}, tables.lengths)});
  const Name share = graph.apply("Clip", {ratio, graph.scalar(0.0F), graph.scalar(1.0F)});

  const Shape vectors{count, lines.front().values.cols};
  const Name rise =
      graph.apply("Mul", {graph.reshape(share, {lines.size(), 1}), look_up(vectors, tables.rises)});
  return graph.apply("Add", {look_up(vectors, tables.values), rise});
}

}  // namespace descent::onnx
