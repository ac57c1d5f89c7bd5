#include "descent/formats/onnx.hpp"

#include <fmt/format.h>
#include <protozero/pbf_writer.hpp>

#include <bit>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent::onnx {
namespace {

using protozero::pbf_writer;

constexpr std::int64_t ir_version = 9;
constexpr std::int64_t operator_set = 20;
constexpr std::int64_t ml_operator_set = 4;
constexpr const char* ml_domain = "ai.onnx.ml";
constexpr const char* runtime_domain = "com.microsoft";

/// Field numbers of onnx.proto.
namespace field {
using Number = protozero::pbf_tag_type;
constexpr Number model_ir_version = 1;
constexpr Number model_producer = 2;
constexpr Number model_producer_version = 3;
constexpr Number model_graph = 7;
constexpr Number model_operator_set = 8;
constexpr Number set_domain = 1;
constexpr Number set_version = 2;
constexpr Number graph_node = 1;
constexpr Number graph_name = 2;
constexpr Number graph_initializer = 5;
constexpr Number graph_input = 11;
constexpr Number graph_output = 12;
constexpr Number node_input = 1;
constexpr Number node_output = 2;
constexpr Number node_name = 3;
constexpr Number node_operator = 4;
constexpr Number node_attribute = 5;
constexpr Number node_domain = 7;
constexpr Number attribute_name = 1;
constexpr Number attribute_float = 2;
constexpr Number attribute_integer = 3;
constexpr Number attribute_string = 4;
constexpr Number attribute_integers = 8;
constexpr Number attribute_strings = 9;
constexpr Number attribute_type = 20;
constexpr Number tensor_extent = 1;
constexpr Number tensor_type = 2;
constexpr Number tensor_string = 6;
constexpr Number tensor_name = 8;
constexpr Number tensor_bytes = 9;
constexpr Number value_name = 1;
constexpr Number value_type = 2;
constexpr Number type_tensor = 1;
constexpr Number type_element = 1;
constexpr Number type_shape = 2;
constexpr Number shape_axis = 1;
constexpr Number axis_name = 2;
}  // namespace field

/// AttributeProto.AttributeType.
namespace attribute_type {
constexpr std::int32_t real = 1;
constexpr std::int32_t integer = 2;
constexpr std::int32_t string = 3;
constexpr std::int32_t integers = 7;
constexpr std::int32_t strings = 8;
}  // namespace attribute_type

template <class T>
constexpr Type type_of() {
  if constexpr (std::floating_point<T>) {
    return sizeof(T) == 4 ? Type::float32 : Type::float64;
  } else if constexpr (std::integral<T>) {
    return sizeof(T) == 4 ? Type::int32 : Type::int64;
  } else {
    return Type::string;
  }
}

void require_room(std::size_t bytes, std::size_t max_bytes) {
  if (bytes > max_bytes) {
    throw InputError(
        fmt::format("the graph needs more than {}, the most that an ONNX file holds; train a "
                    "smaller model, or one with fewer folds",
                    format_bytes(static_cast<double>(max_bytes))));
  }
}

std::string attribute_message(const Attribute& attribute) {
  std::string bytes;
  pbf_writer message(bytes);
  message.add_string(field::attribute_name, attribute.name);
  if (const auto* integer = std::get_if<std::int64_t>(&attribute.value)) {
    message.add_enum(field::attribute_type, attribute_type::integer);
    message.add_int64(field::attribute_integer, *integer);
  } else if (const auto* real = std::get_if<float>(&attribute.value)) {
    message.add_enum(field::attribute_type, attribute_type::real);
    message.add_float(field::attribute_float, *real);
  } else if (const auto* text = std::get_if<std::string>(&attribute.value)) {
    message.add_enum(field::attribute_type, attribute_type::string);
    message.add_string(field::attribute_string, *text);
  } else if (const auto* integers = std::get_if<Integers>(&attribute.value)) {
    message.add_enum(field::attribute_type, attribute_type::integers);
    for (const std::int64_t item : *integers) {
      message.add_int64(field::attribute_integers, item);
    }
  } else {
    message.add_enum(field::attribute_type, attribute_type::strings);
    for (const std::string& item : std::get<std::vector<std::string>>(attribute.value)) {
      message.add_string(field::attribute_strings, item);
    }
  }
  return bytes;
}

/// A ValueInfoProto for any number of rows: a vector, or a matrix of so many columns.
std::string vector_message(const Name& name, Type element, std::size_t columns) {
  std::string bytes;
  pbf_writer message(bytes);
  message.add_string(field::value_name, name);
  {
    pbf_writer type(message, field::value_type);
    pbf_writer tensor(type, field::type_tensor);
    tensor.add_enum(field::type_element, static_cast<std::int32_t>(element));
    pbf_writer shape(tensor, field::type_shape);
    pbf_writer(shape, field::shape_axis).add_string(field::axis_name, "rows");
    if (columns > 0) {
      constexpr std::uint32_t axis_length = 1;
      pbf_writer(shape, field::shape_axis)
          .add_int64(axis_length, static_cast<std::int64_t>(columns));
    }
  }
  return bytes;
}

void import_operators(pbf_writer& model, const char* domain, std::int64_t version) {
  pbf_writer set(model, field::model_operator_set);
  set.add_string(field::set_domain, domain);
  set.add_int64(field::set_version, version);
}

}  // namespace

Name Builder::unused_name(const std::string& wish) {
  Name name = wish;
  while (!names_.emplace(name, 0).second) {
    name = fmt::format("{}_{}", wish, ++names_[wish]);
  }
  return name;
}

void Builder::add_field(std::uint32_t number, const std::string& message) {
  require_room(graph_.size() + message.size(), max_bytes_);
  pbf_writer(graph_).add_message(number, message);
}

void Builder::add_node(const std::string& op, const std::vector<Name>& operands, const Name& result,
                       const std::vector<Attribute>& attributes) {
  std::string bytes;
  pbf_writer node(bytes);
  for (const Name& operand : operands) {
    node.add_string(field::node_input, operand);
  }
  node.add_string(field::node_output, result);
  // Optimizers in some runtimes take two nodes without a name for one.
  node.add_string(field::node_name, result);
  node.add_string(field::node_operator, op);
  for (const Attribute& attribute : attributes) {
    node.add_message(field::node_attribute, attribute_message(attribute));
  }
  if (op == "LabelEncoder") {
    node.add_string(field::node_domain, ml_domain);
  } else if (op == "Tokenizer") {
    node.add_string(field::node_domain, runtime_domain);
    has_tokenizer_ = true;
  }
  add_field(field::graph_node, bytes);
}

Name Builder::input(const std::string& name, Type type, std::size_t columns) {
  Name given = unused_name(name);
  add_field(field::graph_input, vector_message(given, type, columns));
  return given;
}

Name Builder::output(const std::string& name, Type type, const Name& source, std::size_t columns) {
  Name given = unused_name(name);
  add_node("Identity", {source}, given, {});
  add_field(field::graph_output, vector_message(given, type, columns));
  return given;
}

template <class T>
Name Builder::constant(const Shape& shape, const std::vector<T>& values, const std::string& name) {
  Name given = unused_name(name);
  std::string bytes;
  pbf_writer tensor(bytes);
  for (const std::size_t extent : shape) {
    tensor.add_uint64(field::tensor_extent, extent);
  }
  tensor.add_enum(field::tensor_type, static_cast<std::int32_t>(type_of<T>()));
  tensor.add_string(field::tensor_name, given);
  if constexpr (type_of<T>() == Type::string) {
    for (const std::string& text : values) {
      tensor.add_string(field::tensor_string, text);
    }
  } else {
    static_assert(std::endian::native == std::endian::little);
    const std::size_t size = values.size() * sizeof(T);
    require_room(graph_.size() + size, max_bytes_);
    tensor.add_bytes(field::tensor_bytes, reinterpret_cast<const char*>(values.data()), size);
  }
  add_field(field::graph_initializer, bytes);
  return given;
}

template Name Builder::constant(const Shape&, const std::vector<float>&, const std::string&);
template Name Builder::constant(const Shape&, const std::vector<double>&, const std::string&);
template Name Builder::constant(const Shape&, const std::vector<std::int32_t>&, const std::string&);
template Name Builder::constant(const Shape&, const Integers&, const std::string&);
template Name Builder::constant(const Shape&, const std::vector<std::string>&, const std::string&);

Name Builder::apply(const std::string& op, const std::vector<Name>& operands,
                    const std::vector<Attribute>& attributes) {
  Name result = unused_name(op);
  add_node(op, operands, result, attributes);
  return result;
}

Name Builder::cast(const Name& x, Type type) {
  return apply("Cast", {x}, {{"to", static_cast<std::int64_t>(type)}});
}

Name Builder::reshape(const Name& x, const Shape& row_shape) {
  constexpr std::int64_t as_before = 0;
  Integers shape{as_before};
  for (const std::size_t extent : row_shape) {
    shape.push_back(static_cast<std::int64_t>(extent));
  }
  return apply("Reshape", {x, list(shape)});
}

Name Builder::join(const std::vector<Name>& parts) {
  return parts.size() == 1 ? parts.front() : apply("Concat", parts, {{"axis", 1}});
}

Name Builder::column(const Name& matrix, std::size_t index) {
  return apply("Gather", {matrix, scalar(static_cast<std::int64_t>(index))}, {{"axis", 1}});
}

std::string Builder::file() const {
  std::string graph_name;
  pbf_writer(graph_name).add_string(field::graph_name, "model");

  std::string bytes;
  pbf_writer model(bytes);
  model.add_int64(field::model_ir_version, ir_version);
  model.add_string(field::model_producer, "descent");
  model.add_string(field::model_producer_version, DESCENT_VERSION);
  import_operators(model, "", operator_set);
  import_operators(model, ml_domain, ml_operator_set);
  if (has_tokenizer_) {
    import_operators(model, runtime_domain, 1);
  }
  model.add_bytes_vectored(field::model_graph, graph_name, graph_);
  return bytes;
}

}  // namespace descent::onnx
