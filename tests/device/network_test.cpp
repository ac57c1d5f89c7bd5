#include "descent/nn/batch_loss.hpp"
#include "descent/nn/losses.hpp"
#include "device/agreement.hpp"
#include "nn/fixture.hpp"

namespace descent::test {
namespace {

/// The gradients of two passes, of which the second adds to the first, and then the loss.
Gradients evaluated_on(const Device& device, const Architecture& architecture,
                       const Fixture& fixture) {
  const BatchBuffer buffer(fixture.shape, fixture.rows, device);
  const Batch batch = buffer.first(fixture.rows);
  copy_batch(batch, device, fixture.batch, Device());
  Network network(architecture, fixture.shape);
  network.bind(to_device(fixture.variables, device), fixture.rows, Network::Use::training);
  Gradients none;
  double loss = 0;
  for (const bool accumulate : {false, true}) {
    loss += BatchLoss(network, fixture.loss,
                      {.batch = batch,
                       .executor = device,
                       .noise = Random(accumulate ? 1 : 0, "masks"),
                       .accumulate = accumulate})
                .evaluate(none);
  }
  Gradients results = network.gradients();
  results.push_back({"loss", Tensor::of({}, {static_cast<float>(loss)})});
  return results;
}

void check_network_agrees(const Architecture& architecture, const Loss& loss, std::size_t rows,
                          const MonotoneShape& monotone = {}) {
  INFO(to_yaml(to_value(architecture)), loss.type(), " on ", rows, " rows");
  const Fixture fixture(architecture, loss, rows, monotone);
  const Gradients expected = evaluated_on(Device(), architecture, fixture);
  for (const Device& gpu : test_gpus()) {
    const Gradients actual = evaluated_on(gpu, architecture, fixture);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      CAPTURE(actual[i].name);
      check_agrees(actual[i].value, expected[i].value, gpu);
    }
  }
}

}  // namespace

TEST_CASE("every kind of layer has the CPU's gradients on a GPU") {
  std::vector<Architecture> kinds = layer_kinds();
  kinds.push_back({.hidden = {150, 300},
                   .activation = Activation::gelu,
                   .dropout = 0.1,
                   .number_embedding = embedding::PiecewiseLinear{100, 5},
                   .layer_norm = true,
                   .learned_slope = true});
  check_network_agrees({.hidden = {20}}, loss::Huber{}, 100, two_directions());
  for (const Architecture& architecture : kinds) {
    // A scatter on a GPU takes its rows in rounds of 1,024.
    for (const std::size_t rows : {6, 1100}) {
      check_network_agrees(architecture, loss::CrossEntropy{0.1}, rows);
    }
  }
}

TEST_CASE("every activation and every loss has the CPU's gradients on a GPU") {
  for (std::size_t i = 0; i < choice_names(Activation()).size(); ++i) {
    check_network_agrees(
        {.hidden = {40}, .activation = static_cast<Activation>(i), .layer_norm = true},
        loss::Squared{}, 50);
  }
  for (const Loss& loss : Loss::registry().defaults()) {
    if (loss.type() != loss::Auto::type) {
      check_network_agrees({.hidden = {7}, .activation = Activation::tanh}, loss, 50);
    }
  }
}

}  // namespace descent::test
