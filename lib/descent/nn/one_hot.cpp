#include "descent/nn/one_hot.hpp"

#include <numeric>

namespace descent::nn {

OneHot::OneHot(Storage& storage, std::size_t inputs, std::vector<std::size_t> categories)
    : inputs_(inputs),
      categories_(std::move(categories)),
      output_(storage.add_buffer(std::accumulate(categories_.begin(), categories_.end(), inputs))) {
}

Matrix OneHot::forward(Matrix input, const Pass& pass) {
  const Matrix output = output_.rows(input.rows);
  for (std::size_t row = 0; row < input.rows; ++row) {
    std::ranges::copy(input.row(row), output.row(row).begin());
    std::ranges::fill(output.row(row).subspan(inputs_), 0.0F);
    std::size_t first = inputs_;
    for (std::size_t column = 0; column < categories_.size(); ++column) {
      if (const std::int32_t code = pass.batch.codes(row, column); code != unseen_category) {
        output(row, first + code) = 1;
      }
      first += categories_[column];
    }
  }
  return output;
}

}  // namespace descent::nn
