#include "descent/core/tensor.hpp"

#include <array>

#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("a slice shares memory and a clone does not") {
  const Tensor whole = Tensor::of({2, 2}, {1, 2, 3, 4});
  const Tensor copy = whole.clone();
  whole.slice(2, {2}).fill(9);
  CHECK(whole(0, 1) == 2);
  CHECK(whole(1, 0) == 9);
  CHECK(copy(1, 0) == 3);
}

TEST_CASE("assigning converts between layouts") {
  std::array<float, 6> columns{};
  Tensor::wrap(columns.data(), {2, 3}, Layout::column_major)
      .assign(Tensor::of({2, 3}, {1, 2, 3, 4, 5, 6}));
  CHECK(columns == std::array<float, 6>{1, 4, 2, 5, 3, 6});
}

TEST_CASE("shapes that do not fit are refused") {
  const Tensor tensor = Tensor::zeros({2, 3});
  check_mentions(error_of([&] { tensor.assign(Tensor::zeros({3, 2})); }), {"[2, 3]", "[3, 2]"});
  check_mentions(error_of([&] { tensor.slice(5, {2}); }), {"does not fit"});
  check_mentions(error_of([] { Tensor::of({2}, {1}); }), {"takes 2 values"});
  check_mentions(error_of([] { Tensor::zeros({SIZE_MAX, 2}); }), {"too large"});
}

}  // namespace descent::test
