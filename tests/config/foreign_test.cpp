#include "descent/config/foreign.hpp"

#include <cmath>

#include "descent/config/stack.hpp"
#include "descent/config/yaml.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/optim/optimizer.hpp"
#include "descent/settings/read_config.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {
namespace {

using Convert = Value (*)(const Value&);

Value yaml_of(std::string_view text) {
  Problems problems;
  return parse_yaml(text, nullptr, problems);
}

Value in_full(const Value& recipe) { return to_value(from_value<Recipe>(recipe)); }

/// The fixtures' six numbers are two variables of three.
template <class Named>
std::vector<Named> halves(const Value& numbers) {
  std::vector<float> all;
  for (const Value& number : numbers.items()) {
    all.push_back(static_cast<float>(number.number()));
  }
  const Tensor whole = Tensor::of({6}, all);
  return {{"a", whole.slice(0, {3})}, {"b", whole.slice(3, {3})}};
}

void check_values(const Variables& variables, const Value& expected) {
  for (std::size_t i = 0; i < 6; ++i) {
    CHECK(std::abs(variables[i / 3].value[i % 3] - expected.items()[i].number()) < 2e-6);
  }
}

void check_steps(const Value& recipe, const Value& fixture, const Value& one) {
  const auto variables = halves<Variable>(fixture.at("start"));
  Optimizer optimizer(from_value<Recipe>(recipe), variables);
  for (std::size_t step = 0; step < one.at("values").items().size(); ++step) {
    CAPTURE(step);
    optimizer.apply_gradients(halves<Gradient>(fixture.at("gradients").items()[step]));
    check_values(variables, one.at("values").items()[step]);
  }
  if (const Value* average = one.find("average")) {
    optimizer.swap_averages();
    check_values(variables, *average);
  }
}

/// Without the labels, and rounded as Keras rounds its rate.
Value essence(Value json) {
  if (json.is_number()) {
    return static_cast<double>(static_cast<float>(json.number()));
  }
  if (json.is_list()) {
    for (Value& item : json.items()) {
      item = essence(item);
    }
  } else if (json.is_map()) {
    json.erase("name");
    for (Value::Entry& entry : json.entries()) {
      entry.value = essence(entry.value);
    }
  }
  return json;
}

void check_fixture(const char* file, std::size_t cases, Convert load, Convert save) {
  const Value fixture = parse_json(read_file(source_file(file)));
  REQUIRE(fixture.at("cases").items().size() == cases);
  for (const Value& one : fixture.at("cases").items()) {
    Value json = one.at("json");
    INFO(to_json(json));
    const Value recipe = load(json);
    check_steps(recipe, fixture, one);
    CHECK_MESSAGE(essence(save(in_full(recipe))) == essence(json), to_json(save(in_full(recipe))));
    CHECK(save(recipe) == save(in_full(recipe)));
    if (const Value* least = one.find("least")) {
      json.set("config", *least);
      CHECK(essence(load(json)) == essence(recipe));
    }
  }
}

void check_refused(Convert convert, const Value& tree, std::string_view reason) {
  check_mentions(error_of([&] { convert(tree); }), {reason});
}

Value stack_foreign(const std::string& text, const std::vector<std::string>& overrides = {}) {
  Problems problems;
  const Value tree =
      load_config(Scratch().write("run.yaml", text), overrides, run_stack_rules(), problems);
  problems.throw_if_any();
  return in_full(tree);
}

}  // namespace

TEST_CASE("Keras's configs load with its defaults, follow its steps and export back") {
  check_fixture("tests/reference/keras.json", 29, recipe_from_keras, recipe_to_keras);
}

TEST_CASE("TF.js's configs load with its defaults, follow its steps and export back") {
  check_fixture("tests/reference/tfjs.json", 11, recipe_from_tfjs, recipe_to_tfjs);
}

TEST_CASE("a Keras config without an equivalent is refused") {
  const auto refused = [](const std::string& name, const std::string& config, const char* reason) {
    check_refused(recipe_from_keras,
                  yaml_of("{class_name: " + name + ", config: {" + config + "}}"), reason);
  };
  refused("Ftrl", "", "'Ftrl' is no class of Keras");
  refused("Adam", "beta1: 0.5", "beta_1");
  refused("Adam", "amsgrad: 3", "config.amsgrad");
  refused("Lamb", "weight_decay: 0.1", "trust ratio");
  refused("SGD", "clipnorm: 1, clipvalue: 1", "only one kind");
  refused("SGD", "gradient_accumulation_steps: 2", "train.accumulate");
  refused("SGD",
          "learning_rate: {class_name: PiecewiseConstantDecay, "
          "config: {boundaries: [1, 2], values: [1, 0.5, 0.1]}}",
          "same multiple");
  refused("SGD",
          "learning_rate: {class_name: CosineDecay, "
          "config: {initial_learning_rate: 0, decay_steps: 9, warmup_target: 1}}",
          "warm-up");
  check_refused(recipe_from_keras, yaml_of("{class_name: Adam, module: mine}"), "own classes");
  check_refused(recipe_from_keras, yaml_of("[Adam]"), "expected a map");
}

TEST_CASE("a TF.js config without an equivalent is refused") {
  check_refused(recipe_from_tfjs, yaml_of("className: Adadelta"), "before the step");
  check_refused(recipe_from_tfjs, yaml_of("className: SGD"), "no default");
  check_refused(recipe_from_tfjs,
                yaml_of("{className: RMSProp, config: {learningRate: 1, centered: true}}"),
                "subtracts epsilon");
}

TEST_CASE("a recipe that the tool cannot express is not exported") {
  const auto refused = [](Convert save, const char* recipe, const char* reason) {
    check_refused(save, in_full(yaml_of(recipe)), reason);
  };
  refused(recipe_to_keras, "optimizer: adam", "`epsilon_hat: true`");
  refused(recipe_to_keras, "optimizer: radam", "no equivalent of 'radam'");
  refused(recipe_to_keras, "{optimizer: momentum, schedule: step}", "`lr_in_momentum: true`");
  refused(recipe_to_keras, "{optimizer: sgd, schedule: cosine}", "length");
  refused(recipe_to_keras, "{optimizer: sgd, schedule: {warmup_steps: 2}}", "schedule");
  refused(recipe_to_keras, "{optimizer: sgd, constraint: [clip_norm, clip_value]}", "just one");
  refused(recipe_to_keras, "{optimizer: sgd, regularizer: l2}", "regularizer");
  refused(recipe_to_keras, "{optimizer: sgd, params: [{match: a, lr_mult: 2}]}", "params");
  refused(recipe_to_tfjs, "optimizer: {type: adamw, weight_decay: 0.1}", "weight_decay");
  refused(recipe_to_tfjs, "{optimizer: sgd, schedule: step}", "schedule");
  refused(recipe_to_tfjs, "{optimizer: sgd, lookahead: {}}", "lookahead");
}

TEST_CASE("a recipe that equals one of the tool's is exported as that") {
  const Value momentum = recipe_to_keras(in_full(yaml_of("optimizer: nesterov")));
  CHECK(momentum.at("class_name") == "SGD");
  CHECK(momentum.at("config").at("nesterov") == true);
  const Value step = recipe_to_keras(in_full(yaml_of("{optimizer: sgd, schedule: step}")));
  CHECK(step.at("config").at("learning_rate").at("config") ==
        yaml_of(
            "{initial_learning_rate: 1e-3, decay_steps: 1000, decay_rate: 0.1, staircase: true}"));
}

TEST_CASE("a config file takes either tool's optimizer, under its overrides") {
  const std::string keras = "{class_name: Adam, config: {beta_1: 0.5, clipnorm: 2}}";
  const Value expected = in_full(
      yaml_of("{optimizer: {learning_rate: 3, beta1: 0.5, epsilon: 1e-7, epsilon_hat: true},"
              " constraint: {type: clip_norm, threshold: 2}}"));
  CHECK(stack_foreign("optimizer: " + keras, {"optimizer.learning_rate=3"}) == expected);
  CHECK(stack_foreign("optimizer: {type: sgd, momentum: 0.1, weight_decay: 1}",
                      {"optimizer=" + keras, "optimizer.learning_rate=3"}) == expected);
  CHECK(stack_foreign("optimizer: {class_name: Adam, config: {beta1: 0.5}}") ==
        in_full(yaml_of("optimizer: {beta1: 0.5, epsilon: 1e-7}")));

  const std::string entry = "{match: a, optimizer: " + keras + "}";
  const Value nested = stack_foreign("params: [" + entry + "]");
  CHECK(nested.at("params").items()[0].at("constraint") == expected.at("constraint"));
  CHECK(stack_foreign("params: [{match: a}]", {"params.0.optimizer=" + keras}) == nested);
  CHECK(stack_foreign("params: []", {"params.0=" + entry}) == nested);
}

TEST_CASE("a config file's foreign optimizer must have one meaning") {
  const auto refusal = [](const char* text) { return error_of([&] { stack_foreign(text); }); };
  check_mentions(refusal("\noptimizer: {class_name: Adam}"),
                 {"run.yaml:2", "module:", "className"});
  CHECK(stack_foreign("optimizer: {className: Adam}").at("optimizer").at("epsilon_hat") == false);
  CHECK(stack_foreign("optimizer: {class_name: Adam, module: keras.optimizers}")
            .at("optimizer")
            .at("epsilon_hat") == true);
  check_mentions(refusal("optimizer: {class_name: Lion, config: {clipnorm: 1}}\nconstraint: none"),
                 {"run.yaml:2", "sets this too"});
  check_mentions(refusal("optimizer:\n  class_name: Lion\n  config:\n    beta_1: 7"),
                 {"run.yaml:4", "below 1"});
}

}  // namespace descent::test
