#include "descent/config/foreign.hpp"
#include "descent/formats/json.hpp"
#include "descent/optim/optimizer.hpp"
#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("the library guide's Keras example") {
  const Value keras = parse_json(R"({"class_name": "SGD", "config": {"clipvalue": 2}})");
  const Variable w{"w", Tensor::zeros({})};
  Optimizer optimizer(from_value<Recipe>(recipe_from_keras(keras)), {w});
  optimizer.apply_gradients({{"w", Tensor::of({}, {5})}});  // at Keras's default rate: w is -0.02
  const std::string json = to_json(recipe_to_keras(to_value(optimizer.recipe())));
  CHECK(w.value[0] == doctest::Approx(-0.02));
  CHECK(parse_json(json).at("config").at("clipvalue") == 2);
}

}  // namespace descent::test
