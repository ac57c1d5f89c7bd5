#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "descent/core/tensor.hpp"

// The ONNX file format: operator set 20, and set 4 of `ai.onnx.ml`. A graph that has a `Tokenizer`
// also imports ONNX Runtime's own `com.microsoft`.
namespace descent::onnx {

/// As TensorProto.DataType numbers them.
enum class Type : std::uint8_t { float32 = 1, int32 = 6, int64 = 7, string = 8, float64 = 11 };

/// What a graph knows a tensor by.
using Name = std::string;
using Integers = std::vector<std::int64_t>;

struct Attribute {
  std::string name;
  std::variant<std::int64_t, float, std::string, Integers, std::vector<std::string>> value;
};

/// Builds a graph, operation by operation, in the order in which they can run. Inputs and outputs
/// are vectors with one element for each row. Every method that takes a name appends a number to
/// one that is taken, and returns the name that it gave.
class Builder {
 public:
  /// Protocol Buffers end at 2 GiB, and the file needs a little besides its graph.
  static constexpr std::size_t format_limit = (std::size_t{1} << 31U) - 4096;

  /// Whatever takes the graph beyond `max_bytes` throws InputError.
  explicit Builder(std::size_t max_bytes = format_limit) : max_bytes_(max_bytes) {}

  /// With `columns` above 0, these two are matrices.
  Name input(const std::string& name, Type type, std::size_t columns = 0);
  Name output(const std::string& name, Type type, const Name& source, std::size_t columns = 0);

  /// For float, double, std::int32_t, std::int64_t and std::string; in row-major order.
  template <class T>
  Name constant(const Shape& shape, const std::vector<T>& values,
                const std::string& name = "constant");
  template <class T>
  Name list(const std::vector<T>& values) {
    return constant({values.size()}, values);
  }
  template <class T>
  Name scalar(T value) {
    return constant({}, std::vector<T>{std::move(value)});
  }

  /// An operator with one output. Operands that add to the graph are evaluated from left to right,
  /// as they stand in braces, so every compiler gives the same file.
  Name apply(const std::string& op, const std::vector<Name>& operands,
             const std::vector<Attribute>& attributes = {});
  Name cast(const Name& x, Type type);
  /// Keeps the first axis.
  Name reshape(const Name& x, const Shape& row_shape);
  /// Matrices side by side.
  Name join(const std::vector<Name>& parts);
  /// A matrix's column as a vector.
  Name column(const Name& matrix, std::size_t index);

  /// The bytes of a model file.
  std::string file() const;

 private:
  Name unused_name(const std::string& wish);
  void add_node(const std::string& op, const std::vector<Name>& operands, const Name& result,
                const std::vector<Attribute>& attributes);
  void add_field(std::uint32_t number, const std::string& message);

  std::size_t max_bytes_;
  /// A GraphProto, whose fields may come in any order.
  std::string graph_;
  bool has_tokenizer_ = false;
  /// Each name, and how often it was wished for again.
  std::map<Name, std::size_t> names_{{"", 0}};
};

}  // namespace descent::onnx
