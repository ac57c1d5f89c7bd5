#pragma once

#include <memory>

#include "descent/core/tensor.hpp"
#include "descent/features/terms.hpp"
#include "descent/table/split/row_set.hpp"

namespace descent {

/// Encodes a text as a few numbers: its terms' TF-IDF vector, of about unit length, times a
/// projection matrix. The matrix holds the training texts' principal directions (latent semantic
/// analysis), and then the weights of a ridge regression on each output (target encoding). Copies
/// share the matrix.
class TextEncoding {
 public:
  /// A term is kept only if it occurs in enough rows; see `data.min_category_rows`.
  static TextEncoding fit(const RowSet& rows, const Column& column, const DataOptions& options);

  const std::string& name() const { return name_; }
  std::size_t inputs() const { return projection_.cols() - 1; }
  const Vocabulary& vocabulary() const { return *vocabulary_; }
  /// The matrix has a row for each term. If s is the sum of the rows of a text's terms, the text's
  /// inputs are s[1:] / sqrt(s[0]). A text without known terms gets zeros.
  const Tensor& projection() const { return projection_; }

  /// For a row that the encoding was fitted on, `training_row` must be its index in the table. The
  /// row then gets the estimates of a regression that has seen neither it nor its cluster.
  /// Allocates nothing.
  void encode(std::string_view text, std::optional<std::uint32_t> training_row,
              std::span<float> encoded) const;

  /// `to_value` appends the projection to `floats`, and `from_value` takes it off its front.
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
