#include "descent/core/recording.hpp"
#include "descent/kernels/total.hpp"
#include "device/agreement.hpp"

namespace descent::test {
namespace {

using Stages = std::vector<Recording::Stage>;

struct Listed {
  Grid grid;
  std::vector<Access> accesses;
};

Stages stages_for(const std::vector<Listed>& operations) {
  Recording recording;
  for (const auto& [grid, accesses] : operations) {
    recording.items.push_back({nullptr, grid, 0,
                               static_cast<std::uint32_t>(recording.accesses.size()),
                               static_cast<std::uint32_t>(accesses.size())});
    std::ranges::copy(accesses, std::back_inserter(recording.accesses));
  }
  return stages_of(recording);
}

/// result = op(left) * op(right), with the extras that the bits of `kind` pick.
Tensor product_on(const Device& device, Shape sizes, unsigned kind) {
  const auto [rows, terms, cols] = std::tuple(sizes[0], sizes[1], sizes[2]);
  const bool turns_left = (kind & 1U) != 0;
  const bool turns_right = (kind & 2U) != 0;
  const Tensor left =
      normal_tensor(turns_left ? Shape{terms, rows} : Shape{rows, terms}, 1).to(device);
  const Tensor right =
      normal_tensor(turns_right ? Shape{cols, terms} : Shape{terms, cols}, 2).to(device);
  const Tensor bias = normal_tensor({cols}, 3).to(device);
  const Tensor gate = normal_tensor({rows, cols}, 4).to(device);
  // The result is some columns of a wider matrix, whose others must stay as they are.
  Tensor wider = normal_tensor({rows, cols + 3}, 5).to(device);
  kernels::Executor(device).multiply(
      {.left = turns_left ? kernels::transposed(left.matrix()) : left.matrix(),
       .right = turns_right ? kernels::transposed(right.matrix()) : right.matrix(),
       .result = wider.matrix().col_range(1, cols),
       .bias = kind == 2 ? bias.address() : nullptr,
       .accumulate = kind == 1,
       .rectify = kind == 2,
       .gate = kind == 0 ? gate.matrix() : Matrix()});
  return wider;
}

}  // namespace

TEST_CASE("operations share a stage unless one needs the other's result") {
  std::vector<float> memory(64);
  const Matrix a{memory.data(), 4, 4, 8};
  const Matrix b{memory.data() + 32, 4, 4, 8};
  const Grid any{2};
  const Grid by_rows = Grid::of_rows(16);
  CHECK(stages_for({{any, {access_to(a)}}, {any, {access_to(b)}}}) == Stages{{{0}, {1}}});
  CHECK(stages_for({{any, {access_to(read_only(a))}}, {any, {access_to(read_only(a))}}}) ==
        Stages{{{0}, {1}}});
  CHECK(stages_for(
            {{any, {access_to(a)}}, {any, {access_to(read_only(a))}}, {any, {access_to(b)}}}) ==
        Stages{{{0}, {2}}, {{1}}});
  CHECK(stages_for({{any, {access_to(read_only(a))}}, {any, {access_to(a)}}}) ==
        Stages{{{0}}, {{1}}});

  SUBCASE("a chain that is not needed at once goes to an emptier stage") {
    const Listed large_on_a{Grid{6}, {access_to(a)}};
    const Listed large_on_b{Grid{6}, {access_to(b)}};
    const Listed on_a{any, {access_to(a)}};
    CHECK(stages_for({large_on_a, large_on_b, on_a}) == Stages{{{0}}, {{2}, {1}}});
    CHECK(stages_for({large_on_a, large_on_b, {any, {access_to(a), access_to(b)}}}) ==
          Stages{{{0}, {1}}, {{2}}});
  }
  SUBCASE("work on the same rows forms a chain") {
    const Listed on_a{by_rows, {access_to(a, true)}};
    const Listed on_b{by_rows, {access_to(b, true)}};
    CHECK(stages_for({on_a, on_a, on_b}) == Stages{{{0, 1}, {2}}});
    CHECK(stages_for({on_a, {by_rows, {access_to(read_only(a))}}}) == Stages{{{0}}, {{1}}});
    CHECK(stages_for({on_a, {by_rows, {access_to(Matrix{a.data + 8, 4, 4, 8}, true)}}}) ==
          Stages{{{0}}, {{1}}});
    CHECK(stages_for({on_a, on_b, {by_rows, {access_to(a, true), access_to(b, true)}}}) ==
          Stages{{{0}, {1}}, {{2}}});
    CHECK(stages_for(std::vector(max_chain_length + 1, on_a)).size() == 2);
  }
}

TEST_CASE("a tensor moves between devices, and is not read in place on a GPU") {
  for (const Device& gpu : test_gpus()) {
    // The larger is too long to travel with the operations.
    for (const std::size_t rows : {0, 3, 5000}) {
      const Tensor original = normal_tensor({rows, 7}, 1);
      const Tensor moved = original.to(gpu).clone().to(gpu.fork());
      CHECK(std::ranges::equal(moved.to(Device()).values(), original.values()));
      const Tensor reordered = Tensor::zeros({rows, 7}, Layout::column_major, gpu);
      reordered.assign(moved);
      check_agrees(reordered, original, gpu);
      CHECK(kernels::sum_of_squares(moved) ==
            doctest::Approx(kernels::sum_of_squares(original)).epsilon(1e-12));
    }
    const Tensor tensor = Tensor::zeros({4}, Layout::row_major, gpu);
    tensor.slice(1, {2}).fill(5);
    check_agrees(tensor, Tensor::of({4}, {0, 5, 5, 0}), gpu);
    check_mentions(error_of([&] { return tensor[0]; }), {gpu.name(), "to(Device())"});
  }
}

TEST_CASE("products on a GPU agree with the CPU's, at any shape") {
  for (const Device& gpu : test_gpus()) {
    std::vector<Shape> shapes{{1, 1, 1},     {5, 0, 3},       {33, 17, 2},    {2, 300, 47},
                              {130, 257, 1}, {350, 140, 330}, {9, 200, 13},   {21, 11, 300},
                              {19, 300, 3},  {19, 3, 300},    {200, 90, 250}, {256, 320, 256},
                              {64, 784, 48}, {256, 1024, 256}};
    if (gpu.name().starts_with("cuda")) {
      // These go to cuBLASLt.
      shapes.insert(shapes.end(), {{1024, 1024, 512}, {1001, 515, 777}});
    }
    for (const Shape& sizes : shapes) {
      for (unsigned kind = 0; kind < 4; ++kind) {
        INFO(format_shape(sizes), " of kind ", kind);
        check_agrees(product_on(gpu, sizes, kind), product_on(Device(), sizes, kind), gpu);
      }
    }
  }
}

TEST_CASE("running out of a GPU's memory is an error that says so, and harms nothing") {
  for (const Device& gpu : test_gpus()) {
    const Tensor kept = Tensor::of({2}, {1, 2}).to(gpu);
    check_mentions(error_of<SystemError>(
                       [&] { Tensor::zeros({std::size_t{1} << 38U}, Layout::row_major, gpu); }),
                   {gpu.name(), "out of memory", "are free"});
    check_agrees(kept.clone(), Tensor::of({2}, {1, 2}), gpu);
  }
}

TEST_CASE("memory that was released serves again when a GPU is full") {
  const auto memory = std::make_shared<SimulatedMemory>();
  memory->free_bytes = 4000;
  const Device gpu = simulated_gpu(memory);
  for (const std::size_t size : {900, 800, 900}) {
    CHECK(Tensor::zeros({size}, Layout::row_major, gpu).to(Device())[size - 1] == 0);
  }
}

}  // namespace descent::test
