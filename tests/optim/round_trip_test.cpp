#include <rapidcheck.h>

#include "descent/formats/json.hpp"
#include "optim/fixtures.hpp"

namespace descent::test {
namespace {

/// The component with random values for its options. Shares in (0, 1) suit every real option.
template <class Kind>
Kind with_random_options(const Kind& component) {
  Value config = to_value(component);
  for (auto& [key, value] : config.entries()) {
    if (value.kind() == Value::Kind::boolean && key != "together") {
      value = *rc::gen::arbitrary<bool>();
    } else if (value.kind() == Value::Kind::integer) {
      value = *rc::gen::inRange(1, 6);
    } else if (value.kind() == Value::Kind::real && key != "period_mult") {
      value =
          *rc::gen::resize(100, rc::gen::inRange(1, 997)) / (value.number() < 0 ? -997.0 : 997.0);
    } else if (value.is_list()) {
      value = Value::list({*rc::gen::inRange(0, 9)});
    }
  }
  return from_value<Kind>(config);
}

template <class Kind>
Kind any_of_kind() {
  const std::vector<Kind>& all = Kind::registry().defaults();
  return with_random_options(
      all[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, all.size()))]);
}

Recipe any_recipe(const Rule& rule) {
  Recipe recipe{.optimizer = with_random_options(rule),
                .schedule = any_of_kind<Schedule>(),
                .regularizer = any_of_kind<Regularizer>(),
                .constraint = {any_of_kind<Constraint>(), any_of_kind<Constraint>()}};
  if (*rc::gen::arbitrary<bool>()) {
    recipe.lookahead = with_random_options(Lookahead{});
    recipe.averaging = with_random_options(Averaging{});
    recipe.params = {{.match = "b",
                      .optimizer = with_random_options(
                          *rc::gen::resize(100, rc::gen::elementOf(gradient_rules()))),
                      .schedule = any_of_kind<Schedule>()}};
  }
  // That rule refuses lookahead and constraints on values.
  if (contains(to_json(to_value(recipe)), ScheduleFreeAdamW::type)) {
    recipe.lookahead.reset();
    recipe.constraint = {constraint::ClipNorm{}};
  }
  return recipe;
}

template <class Property>
void check_for_every_rule(const Property& property) {
  for (const Rule& rule : gradient_rules()) {
    const rc::detail::TestParams seeded{[] {
      rc::detail::TestParams params;
      params.seed = 20'261;
      params.maxSuccess = 25;
      return params;
    }()};
    const auto result = rc::detail::checkTestable([&] { property(any_recipe(rule)); },
                                                  rc::detail::TestMetadata{}, seeded);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    CHECK_MESSAGE(result.template is<rc::detail::SuccessResult>(), rule.type(), ": ", report.str());
  }
}

}  // namespace

TEST_CASE("any recipe comes back from YAML as it was") {
  check_for_every_rule([](const Recipe& recipe) {
    const Value config = to_value(recipe);
    const bool is_equal = to_value(recipe_from(to_yaml(config))) == config;
    RC_ASSERT(is_equal);
  });
}

TEST_CASE("an optimizer rebuilt from config and weights continues with the same bits") {
  check_for_every_rule([](const Recipe& recipe) {
    const auto train = [](Optimizer& optimizer, int steps) {
      for (int i = 0; i < steps; ++i) {
        take_steps(optimizer, 1);
        optimizer.observe(1);
      }
    };
    Optimizer original(recipe, two_variables(), {.total_steps = 12});
    train(original, *rc::gen::resize(100, rc::gen::inRange(0, 8)));
    Optimizer copy = rebuilt(original);
    train(original, 6);
    train(copy, 6);
    RC_ASSERT(state_of(copy) == state_of(original));
  });
}

TEST_CASE("weights from any step fit an optimizer whose momentum function starts at zero") {
  const auto warming = [](std::int64_t step) { return step < 2 ? 0 : 0.5; };
  for (const Rule& rule : {Rule(Sgd{}), Rule(RmsProp{})}) {
    for (const int steps : {0, 1, 4}) {
      Optimizer original(rule, two_variables());
      original.set_momentum(warming);
      take_steps(original, steps);
      Optimizer copy(original.recipe(), copied_variables(original));
      copy.set_momentum(warming);
      copy.set_weights(original.get_weights());
      take_steps(original, 3);
      take_steps(copy, 3);
      CHECK(state_of(copy) == state_of(original));
    }
  }
}

}  // namespace descent::test
