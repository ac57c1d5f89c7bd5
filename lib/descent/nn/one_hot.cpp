#include "descent/nn/one_hot.hpp"

#include "descent/kernels/product.hpp"

namespace descent::nn {
namespace {

void add_to(std::span<float> sums, const float* terms) {
  DESCENT_INDEPENDENT
  for (float& sum : sums) {
    sum += *terms++;
  }
}

}  // namespace

OneHot::OneHot(Storage& storage, CodeColumns columns, std::size_t units)
    : columns_(std::move(columns)),
      units_(units),
      scratch_(storage.add_scratch(columns_.codes() * stride_for(units))) {}

void OneHot::gather(ConstMatrix weights, const float* bias, Matrix output, const Pass& pass) const {
  pass.for_strips(units_, [&](std::size_t first, std::size_t count) {
    const Matrix table = by_code().col_range(first, count);
    if (!pass.repeats_weights) {
      kernels::transpose(weights.row_range(first, count), table);
    }
    kernels::vectorised([&, table, strip = output.col_range(first, count)] {
      for (std::size_t row = 0; row < strip.rows; ++row) {
        std::copy_n(bias + first, strip.cols, &strip(row, 0));
        columns_.for_codes(pass.batch, row, [&](std::size_t, std::size_t code) {
          add_to(strip.row(row), &table(code, 0));
        });
      }
    });
  });
}

void OneHot::scatter(ConstMatrix gradient, Matrix weight_gradient, const Pass& pass) const {
  pass.for_strips(units_, [&](std::size_t first, std::size_t count) {
    const Matrix table = by_code().col_range(first, count);
    if (pass.accumulate) {
      kernels::transpose(weight_gradient.row_range(first, count), table);
    } else {
      for (std::size_t code = 0; code < table.rows; ++code) {
        std::ranges::fill(table.row(code), 0.0F);
      }
    }
    kernels::vectorised([&, table, strip = gradient.col_range(first, count)] {
      for (std::size_t row = 0; row < strip.rows; ++row) {
        columns_.for_codes(pass.batch, row, [&](std::size_t, std::size_t code) {
          add_to(table.row(code), &strip(row, 0));
        });
      }
    });
    kernels::transpose(table, weight_gradient.row_range(first, count));
  });
}

std::vector<Graph::Node> OneHot::describe(const std::string& name, ConstMatrix weights,
                                          Graph& graph) const {
  if (codes() > 0) {
    kernels::transpose(weights, by_code());
  }
  return columns_.describe_rows(name, by_code(), graph);
}

}  // namespace descent::nn
