#include "descent/nn/one_hot.hpp"

namespace descent::nn {

OneHot::OneHot(Storage& storage, std::size_t inputs, CodeColumns columns)
    : inputs_(inputs),
      columns_(std::move(columns)),
      output_(storage.add_buffer(inputs + columns_.codes())) {}

Matrix OneHot::forward(Matrix input, const Pass& pass) {
  const Matrix output = output_.rows(input.rows);
  for (std::size_t row = 0; row < input.rows; ++row) {
    std::ranges::copy(input.row(row), output.row(row).begin());
    std::ranges::fill(output.row(row).subspan(inputs_), 0.0F);
    columns_.for_codes(pass.batch, row,
                       [&](std::size_t, std::size_t code) { output(row, inputs_ + code) = 1; });
  }
  return output;
}

}  // namespace descent::nn
