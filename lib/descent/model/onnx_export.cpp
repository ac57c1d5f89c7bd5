#include "descent/model/onnx_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "descent/core/text.hpp"
#include "descent/model/decode.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/onnx_network.hpp"
#include "descent/model/prediction_csv.hpp"

namespace descent {
namespace onnx {
namespace {

/// As decode_outputs, in doubles.
Name decode(Builder& graph, const Name& raw, const Encoder& encoder) {
  const Name outputs = graph.cast(raw, Type::float64);
  if (encoder.task() != Task::regression) {
    return graph.apply(encoder.task() == Task::classification ? "Softmax" : "Sigmoid", {outputs});
  }
  std::vector<double> scales;
  std::vector<double> centers;
  for (const NumberEncoding& target : encoder.targets()) {
    scales.push_back(target.scale);
    centers.push_back(target.center);
  }
  return graph.apply("Add",
                     {graph.apply("Mul", {outputs, graph.list(scales)}), graph.list(centers)});
}

Name mean_prediction(Builder& graph, const Model& model) {
  const Cells cells = add_inputs(graph, *model.schema);
  const Table table(*model.schema);
  std::vector<Name> decoded;
  for (std::size_t i = 0; i < model.members.size(); ++i) {
    const Model::Member& member = model.members[i];
    const std::string prefix = member_prefix(i, model.members.size());
    const EncodedRows rows = add_encoder(graph, member.encoder, table, cells);
    const std::vector<Name> heads = add_network(graph, member, rows, prefix);
    const double share = member.weight / static_cast<double>(heads.size());
    for (const Name& raw : heads) {
      const Name own = decode(graph, raw, member.encoder);
      decoded.push_back(share == 1 ? own : graph.apply("Mul", {own, graph.scalar(share)}));
    }
  }
  return decoded.size() == 1 ? decoded.front() : graph.apply("Sum", decoded);
}

/// Dividing logits by a temperature raises the probabilities to a power.
Name calibrated(Builder& graph, const Name& probabilities, const Model& model) {
  if (model.head.temperature == 1) {
    return probabilities;
  }
  const Name power = graph.scalar(1 / model.head.temperature);
  const Name raised = graph.apply("Pow", {probabilities, power});
  if (model.encoder().task() == Task::classification) {
    return graph.apply("Div",
                       {raised, graph.apply("ReduceSum", {raised, graph.list(Integers{1})})});
  }
  const Name others = graph.apply("Abs", {graph.apply("Sub", {graph.scalar(1.0), probabilities})});
  return graph.apply("Div",
                     {raised, graph.apply("Add", {raised, graph.apply("Pow", {others, power})})});
}

Name likeliest_class(Builder& graph, const Name& probabilities,
                     const std::vector<std::string>& classes) {
  const Name place = graph.apply("ArgMax", {probabilities}, {{"axis", 1}, {"keepdims", 0}});
  return graph.apply("Gather", {graph.list(classes), place});
}

Name joined_labels(Builder& graph, const Name& probabilities,
                   const std::vector<std::string>& labels) {
  const Name predicted = graph.apply("Greater", {probabilities, graph.scalar(label_threshold)});
  const Name nothing = graph.list(std::vector<std::string>{""});
  Name text = nothing;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Name is_first = graph.apply("Equal", {text, nothing});
    const Name piece =
        graph.apply("Where", {is_first, graph.scalar(labels[i]), graph.scalar("|" + labels[i])});
    const Name longer = graph.apply("StringConcat", {text, piece});
    text = graph.apply("Where", {graph.column(predicted, i), longer, text});
  }
  return text;
}

/// A graph has one namespace, in which the inputs come first.
std::vector<std::string> output_headings(const Encoder& encoder, Log& log) {
  const Value inputs = describe_inputs(encoder);
  std::vector<std::string> headings = PredictionColumns(encoder).headings();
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

void add_outputs(Builder& graph, const Name& decoded, const Encoder& encoder,
                 std::span<const std::string> headings) {
  if (encoder.task() == Task::regression) {
    for (std::size_t i = 0; i < headings.size(); ++i) {
      graph.output(headings[i], Type::float64, graph.column(decoded, i));
    }
    return;
  }
  const std::vector<std::string> names = output_names(encoder);
  const Name label = encoder.task() == Task::classification ? likeliest_class(graph, decoded, names)
                                                            : joined_labels(graph, decoded, names);
  graph.output(headings.front(), Type::string, label);
  const Name probabilities = graph.cast(decoded, Type::float32);
  for (std::size_t i = 0; i < names.size(); ++i) {
    graph.output(headings[i + 1], Type::float32, graph.column(probabilities, i));
  }
}

}  // namespace
}  // namespace onnx

std::string export_onnx(const Model& model, Log& log) {
  onnx::Builder graph;
  const onnx::Name decoded = onnx::calibrated(graph, onnx::mean_prediction(graph, model), model);
  onnx::add_outputs(graph, decoded, model.encoder(), onnx::output_headings(model.encoder(), log));
  return graph.file();
}

}  // namespace descent
