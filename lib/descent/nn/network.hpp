#pragma once

#include <memory>
#include <vector>

#include "descent/nn/architecture.hpp"
#include "descent/nn/dense.hpp"

namespace descent {

/// A multilayer perceptron. Constructing one only describes it; after `bind`, passes allocate
/// nothing. Several networks may be bound to the same variables.
class Network {
 public:
  Network(const Architecture& architecture, const RowShape& rows);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  const std::deque<nn::Weight>& weights() const { return storage_.weights(); }
  /// The weights that are learned, not fitted.
  std::vector<NamedShape> parameters() const;
  std::vector<std::string> parameter_names() const;
  double parameter_count() const;
  double bytes_per_row() const { return storage_.bytes_per_row(); }
  double scratch_bytes() const { return storage_.scratch_bytes(); }

  /// Fresh variables for the weights. Each has its own random stream, keyed by its name. The caller
  /// fills the fitted ones, but for running statistics.
  Variables make_variables(std::int64_t seed) const;

  enum class Use : std::uint8_t { inference, training };
  void bind(const Variables& variables, std::size_t max_rows, Use use);

  std::size_t heads() const { return heads_; }
  /// Picks the head for `describe` and for passes without noise; with noise, each row draws its
  /// own.
  void use_head(std::size_t head);

  /// The raw outputs (logits, for classes), valid until the next pass.
  Matrix forward(const nn::Pass& pass);

  /// What the hidden layer at this index hands on, valid until the next pass.
  Matrix forward_to_hidden(std::size_t layer, const nn::Pass& pass) {
    return forward_through(0, hidden_ends_.at(layer), pass.batch.numbers, pass);
  }

  // All layers before the first dense one treat each input by itself, so that layer's sums have a
  // term for each input. With these, a caller can change an input by changing its term.
  nn::Dense& first_dense() const;
  /// The numbers that the first dense layer takes: each number's vector, and then each embedded
  /// category's.
  Matrix embed(const nn::Pass& pass);
  /// `forward`, given the first dense layer's sums for the pass's rows.
  Matrix forward_from(ConstMatrix sums, const nn::Pass& pass);

  /// Follows `forward` of the same pass, and may overwrite `output_gradient`.
  void backward(Matrix output_gradient, const nn::Pass& pass);

  /// Adds the bound network to the graph, and returns its raw outputs. `numbers` stands for
  /// Batch::numbers, and is not used if there are none.
  nn::Graph::Node describe(const nn::Graph::Node& numbers, nn::Graph& graph);

  /// Of the trainable variables.
  const Gradients& gradients() const { return storage_.gradients(); }

 private:
  template <class Kind, class... Arguments>
  Kind& append(Arguments&&... arguments);
  void append_layer(std::shared_ptr<nn::Layer> layer);
  /// Returns the dense layer, or null for one of another type.
  nn::Dense* append_product(const Architecture& architecture, std::size_t layer,
                            nn::DenseInputs inputs);
  // Each of these returns what its layers hand on.
  std::size_t append_number_embedding(const NumberEmbedding& kind, std::size_t numbers);
  nn::DenseInputs append_inputs(const Architecture& architecture, const RowShape& rows);
  nn::DenseInputs append_hidden(const Architecture& architecture, std::size_t layer,
                                const nn::DenseInputs& inputs);

  Matrix forward_through(std::size_t first, std::size_t end, Matrix rows, const nn::Pass& pass);

  /// The layers before the first embedding prepare what later ones add to the outputs.
  std::size_t first_embedding_ = 0;
  std::size_t first_dense_ = 0;
  std::size_t heads_;
  std::size_t head_ = 0;
  nn::Storage storage_;
  std::vector<std::shared_ptr<nn::Layer>> layers_;
  /// For each hidden layer, the end of its layers.
  std::vector<std::size_t> hidden_ends_;
  /// For each weight, the layer that it belongs to.
  std::vector<std::size_t> owners_;
  /// No gradient is needed below this layer.
  std::size_t first_trained_layer_ = 0;
  std::size_t max_rows_ = 0;
};

/// The stream that a weight's first values come from.
Random initial_stream(std::int64_t seed, const std::string& weight_name);

}  // namespace descent
