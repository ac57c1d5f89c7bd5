#include "descent/model/onnx_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/export/onnx_head.hpp"
#include "descent/export/onnx_network.hpp"
#include "descent/model/model_file.hpp"
#include "descent/table/forms.hpp"

namespace descent {
namespace onnx {
namespace {

/// As OutputEncoding::decode, in doubles.
Name decode(Builder& graph, const Name& raw, const OutputEncoding& encoding) {
  Name outputs = graph.cast(raw, Type::float64);
  if (encoding.task != Task::regression) {
    return graph.apply(encoding.task == Task::classification ? "Softmax" : "Sigmoid", {outputs});
  }
  std::vector<double> scales;
  std::vector<double> centers;
  for (const NumberEncoding& target : encoding.targets) {
    scales.push_back(target.scale);
    centers.push_back(target.center);
  }
  outputs = encoding.form.has_log_link ? graph.apply("Exp", {outputs}) : outputs;
  return graph.apply("Add",
                     {graph.apply("Mul", {outputs, graph.list(scales)}), graph.list(centers)});
}

Name mean_prediction(Builder& graph, const Model& model, bool as_matrix) {
  const Cells cells = add_inputs(graph, *model.schema, as_matrix);
  const Table table(*model.schema);
  std::vector<Name> decoded;
  for (std::size_t i = 0; i < model.networks.size(); ++i) {
    const Model::Network& network = model.networks[i];
    const std::string prefix = network_prefix(i, model.networks.size());
    const EncodedRows rows = add_encoder(graph, network.encoder, table, cells);
    const std::vector<Name> heads = add_network(graph, network, rows, prefix);
    const double share = network.weight / static_cast<double>(heads.size());
    for (const Name& raw : heads) {
      const Name own = decode(graph, raw, network.encoder.output());
      decoded.push_back(share == 1 ? own : graph.apply("Mul", {own, graph.scalar(share)}));
    }
  }
  return decoded.size() == 1 ? decoded.front() : graph.apply("Sum", decoded);
}

/// A graph has one namespace, in which the inputs come first.
std::vector<std::string> output_headings(const Model& model, Log& log) {
  const Value inputs = describe_inputs(model.encoder());
  const OutputHead head = model.output_head();
  std::vector<std::string> headings(head.has_label() ? 1 : 0, "prediction");
  std::ranges::transform(head.fields(), std::back_inserter(headings), &OutputHead::Field::heading);
  std::set<std::string> taken(headings.begin(), headings.end());
  for (const Value::Entry& input : inputs.entries()) {
    taken.insert(input.key);
  }
  for (std::string& heading : headings) {
    if (inputs.find(heading) != nullptr) {
      const std::string input = heading;
      while (!taken.insert(heading).second) {
        heading += '_';
      }
      log.warn(fmt::format("an input is called {}, so the output of that name becomes {}",
                           quote(input), quote(heading)));
    }
  }
  return headings;
}

}  // namespace
}  // namespace onnx

std::string export_onnx(const Model& model, Log& log, OnnxPorts ports) {
  const bool as_matrix = ports == OnnxPorts::matrix;
  for (const Column& column : model.schema->columns) {
    if (as_matrix && column.is_input() && column.kind != ColumnKind::numeric) {
      throw InputError(
          fmt::format("one matrix takes only numbers, and the column {} is {}; export with an "
                      "input for each column",
                      quote(column.name), name_of(column.kind)));
    }
    if (std::ranges::any_of(
            column.forms, [&](const std::string& form) { return !sentinel_cell(column, form); })) {
      log.warn(
          fmt::format("column {}: the graph takes only numbers, so pass NaN for its cells of "
                      "another form; those rows are then predicted as if the cell were missing",
                      quote(column.name)));
    }
  }
  onnx::Builder graph;
  const onnx::Name means = onnx::mean_prediction(graph, model, as_matrix);
  if (as_matrix) {
    onnx::add_output_matrix(graph, means, model.output_head());
  } else {
    onnx::add_outputs(graph, means, model.output_head(), onnx::output_headings(model, log));
  }
  return graph.file();
}

}  // namespace descent
