#pragma once

#include <memory>

#include "descent/core/tensor.hpp"
#include "descent/features/terms.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// A text becomes a few numbers: its terms' TF-IDF vector, of about unit length, times a matrix.
/// That holds the training texts' principal directions (latent semantic analysis), and then the
/// weights of a ridge regression on each output (target encoding). Copies share it.
class TextEncoding {
 public:
  /// Only terms of as many rows as a category needs are kept.
  static TextEncoding fit(const RowSet& rows, const Column& column, const DataOptions& options);

  const std::string& name() const { return name_; }
  std::size_t inputs() const { return projection_.cols() - 1; }
  const Vocabulary& vocabulary() const { return *vocabulary_; }
  /// A row for each term. With s the sum of a text's rows, its inputs are s[1:] / sqrt(s[0]), or
  /// zeros if it has none.
  const Tensor& projection() const { return projection_; }

  /// A row that it was fitted on must give its place in the table. It then gets the
  /// estimates of a regression that has seen neither it nor its cluster. Allocates nothing.
  void encode(std::string_view text, std::optional<std::uint32_t> training_row,
              std::span<float> encoded) const;

  /// These append the projection to the floats, and take it off their front.
  Value to_value(std::vector<float>& floats) const;
  static TextEncoding from_value(const Value& value, std::span<const float>& floats);

 private:
  std::string name_;
  std::shared_ptr<const Vocabulary> vocabulary_ = std::make_shared<const Vocabulary>();
  Tensor projection_ = Tensor::zeros({0, 1});
  /// The projection again for each part of the training rows, with the regression fitted without
  /// that part. They are not saved.
  std::vector<Tensor> out_of_fold_;
  RowSet::Clusters clusters_;
};

}  // namespace descent
