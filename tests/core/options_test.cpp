#include "descent/core/options.hpp"

#include <cmath>

#include "descent/core/initializer.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

struct Recipe {
  std::string name;
  double rate = 0.5;
  std::vector<std::int64_t> sizes{8};
  std::optional<std::int64_t> patience = 3;
  Initializer start;

  void declare(Options& options) {
    options.add("name", name, "What it is called.").required();
    options.add("rate", rate, "How fast.").above(0).at_most(1);
    options.add("sizes", sizes, "How wide.").at_least(1);
    options.add("patience", patience, "How long.");
    options.add("start", start, "From where.");
  }
};

template <class T>
std::string refusal_of(const Value& value) {
  return error_of([&] { from_value<T>(value); });
}

}  // namespace

TEST_CASE("options are read over their defaults") {
  const auto recipe = from_value<Recipe>(
      Value::map({{"name", "a"}, {"rate", {}}, {"sizes", 4}, {"patience", "None"}}));
  CHECK(recipe.rate == 0.5);
  CHECK(recipe.sizes == std::vector<std::int64_t>{4});
  CHECK_FALSE(recipe.patience.has_value());
  CHECK(to_value(from_value<Recipe>(to_value(recipe))).at("sizes") == Value::list({4}));
}

TEST_CASE("all of a section's faults are reported at once, each at its place") {
  const Origin origin{std::make_shared<const Source>(Source{"a.yaml", ""}), 7};
  const Value config =
      Value::map({{"rate", Value(0).from(origin)}, {"sizes", Value::list({1, 0})}, {"nmae", "a"}});
  check_mentions(refusal_of<Recipe>(config),
                 {"4 problems", "a.yaml:7: rate: must be above 0", "sizes.1: must be at least 1",
                  "did you mean 'name'?", "name: this key is required"});
  CHECK(origin_of(config, "rate.deeper").line == 7);
}

TEST_CASE("a struct filled in C++ gets the same checks, and the schema states them") {
  Recipe recipe;
  recipe.rate = 2;
  check_mentions(error_of([&] { validate(recipe, "recipe"); }), {"recipe.rate: must be at most 1"});
  const Value rate = Codec<Recipe>::schema({}).at("properties").at("rate");
  CHECK(rate.at("default") == 0.5);
  CHECK(rate.at("anyOf").items().front().at("exclusiveMinimum") == 0);
}

TEST_CASE("scalars convert exactly or not at all") {
  CHECK(from_value<std::int64_t>(1e3) == 1000);
  CHECK(from_value<bool>("Yes"));
  CHECK(from_value<std::string>(Value(10).spelt("010")) == "010");
  check_mentions(refusal_of<std::int64_t>(1.5), {"whole number"});
  check_mentions(refusal_of<std::int64_t>(1e30), {"too large"});
  check_mentions(refusal_of<double>(std::nan("")), {"finite"});
  check_mentions(refusal_of<double>("0,1"), {"commas"});
  check_mentions(refusal_of<bool>(2), {"true or false"});
  check_mentions(refusal_of<std::vector<double>>(Value::list({1, {}})), {"1: this item is empty"});
}

TEST_CASE("a component is picked by its type and takes only that type's options") {
  CHECK(from_value<Initializer>("HE").type() == "he");
  CHECK(describe(from_value<Initializer>(Value::map({{"gain", 2}}))) == "xavier(gain=2)");
  check_mentions(refusal_of<Initializer>("xaver"), {"did you mean 'xavier'?"});
  check_mentions(refusal_of<Initializer>(Value::map({{"type", "constant"}, {"gain", 2}})),
                 {"type 'constant' has no such option"});
  check_mentions(refusal_of<Initializer>(Value::map({{"type", "uniform"}, {"low", 1}})),
                 {"high: must not be below"});
}

}  // namespace descent::test
