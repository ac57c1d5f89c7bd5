#include "descent/export/onnx_head.hpp"

#include <algorithm>
#include <cmath>

namespace descent::onnx {
namespace {

/// Dividing logits by a temperature raises the probabilities to a power.
Name calibrated(Builder& graph, const Name& probabilities, const OutputHead& head) {
  std::vector<double> factors = head.parameters().biases;
  if (head.parameters().temperature == 1 && factors.empty()) {
    return probabilities;
  }
  const Name power = graph.scalar(1 / head.parameters().temperature);
  Name raised = graph.apply("Pow", {probabilities, power});
  if (head.task() == Task::multilabel) {
    const Name others =
        graph.apply("Abs", {graph.apply("Sub", {graph.scalar(1.0), probabilities})});
    return graph.apply("Div",
                       {raised, graph.apply("Add", {raised, graph.apply("Pow", {others, power})})});
  }
  std::ranges::transform(factors, factors.begin(), [](double bias) { return std::exp(bias); });
  raised = factors.empty() ? raised : graph.apply("Mul", {raised, graph.list(factors)});
  return graph.apply("Div", {raised, graph.apply("ReduceSum", {raised, graph.list(Integers{1})})});
}

Name exceeds_threshold(Builder& graph, const Name& probabilities, std::size_t output,
                       double threshold) {
  return graph.apply("Greater", {graph.column(probabilities, output), graph.scalar(threshold)});
}

Name predicted_class(Builder& graph, const Name& probabilities, const OutputHead& head) {
  if (const std::size_t positive = head.encoding().positive;
      !head.parameters().thresholds.empty()) {
    return graph.apply(
        "Where", {exceeds_threshold(graph, probabilities, positive, head.threshold_of(0)),
                  graph.scalar(head.names()[positive]), graph.scalar(head.names()[1 - positive])});
  }
  const std::vector<double>& weights = head.parameters().class_weights;
  const Name merits =
      weights.empty() ? probabilities : graph.apply("Mul", {probabilities, graph.list(weights)});
  const Name place = graph.apply("ArgMax", {merits}, {{"axis", 1}, {"keepdims", 0}});
  return graph.apply("Gather", {graph.list(head.names()), place});
}

Name joined_labels(Builder& graph, const Name& probabilities, const OutputHead& head) {
  const Name nothing = graph.list(std::vector<std::string>{""});
  Name text = nothing;
  for (std::size_t i = 0; i < head.names().size(); ++i) {
    const std::string& label = head.names()[i];
    const Name is_first = graph.apply("Equal", {text, nothing});
    const Name piece =
        graph.apply("Where", {is_first, graph.scalar(label), graph.scalar("|" + label)});
    const Name longer = graph.apply("StringConcat", {text, piece});
    text = graph.apply(
        "Where", {exceeds_threshold(graph, probabilities, i, head.threshold_of(i)), longer, text});
  }
  return text;
}

/// A vector for each output.
std::vector<Name> amounts_of(Builder& graph, const Name& means, const OutputEncoding& encoding) {
  std::vector<Name> columns;
  for (std::size_t output = 0; output < encoding.outputs(); ++output) {
    Name value = graph.column(means, output);
    if (encoding.transform != TargetTransform::none) {
      const double shift = encoding.transform == TargetTransform::log1p ? 1 : 0;
      value = graph.apply("Sub", {graph.apply("Exp", {value}), graph.scalar(shift)});
    }
    const bool has_floor = encoding.has_floor[encoding.target_of(output)];
    columns.push_back(has_floor ? graph.apply("Max", {value, graph.scalar(0.0)}) : value);
    // An insertion sort of the quantiles.
    for (std::size_t i = output; !encoding.form.quantiles.empty() && i > 0; --i) {
      const std::vector pair{columns[i - 1], columns[i]};
      columns[i - 1] = graph.apply("Min", pair);
      columns[i] = graph.apply("Max", pair);
    }
  }
  return columns;
}

}  // namespace

void add_outputs(Builder& graph, const Name& means, const OutputHead& head,
                 std::span<const std::string> headings) {
  const std::vector<OutputHead::Field> fields = head.fields();
  if (!head.has_label()) {
    const std::vector<Name> amounts = amounts_of(graph, means, head.encoding());
    for (std::size_t i = 0; i < fields.size(); ++i) {
      graph.output(headings[i], Type::float64, amounts[fields[i].output]);
    }
    return;
  }
  const Name probabilities = calibrated(graph, means, head);
  graph.output(headings.front(), Type::string,
               head.task() == Task::classification ? predicted_class(graph, probabilities, head)
                                                   : joined_labels(graph, probabilities, head));
  const Name floats = graph.cast(probabilities, Type::float32);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    graph.output(headings[i + 1], Type::float32, graph.column(floats, fields[i].output));
  }
}

void add_output_matrix(Builder& graph, const Name& means, const OutputHead& head) {
  std::vector<Name> columns;
  for (const Name& amount :
       head.has_label() ? std::vector<Name>() : amounts_of(graph, means, head.encoding())) {
    columns.push_back(graph.reshape(amount, {1}));
  }
  const Name all = head.has_label() ? calibrated(graph, means, head) : graph.join(columns);
  graph.output("outputs", Type::float32, graph.cast(all, Type::float32), head.names().size());
}

}  // namespace descent::onnx
