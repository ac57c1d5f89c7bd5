#include "descent/sweep/space.hpp"

#include <set>

#include "descent/formats/json.hpp"
#include "descent/settings/read_config.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

/// What a range gives at its low end, in its middle and at its high end.
Value ends_and_middle(const std::string& range) {
  const Project project("sweep: {parameters: {seed: " + range + "}}");
  const Space space(read_config(project / "run.yaml"));
  Value values = Value::list();
  for (const double coordinate : {0.0, 0.5, 1.0}) {
    values.push_back(space.settings_at({coordinate}).at("seed"));
  }
  return values;
}

}  // namespace

TEST_CASE("a range includes both its ends, and a logarithmic one spreads by ratio") {
  CHECK(ends_and_middle("{uniform: [1, 100]}") == Value::list({1, 50.5, 100}));
  CHECK(ends_and_middle("{log_uniform: [1, 100]}") == Value::list({1, 10, 100}));
  CHECK(ends_and_middle("{integer: [1, 4]}") == Value::list({1, 3, 4}));
  CHECK(ends_and_middle("{log_integer: [1, 109]}") == Value::list({1, 10, 109}));
}

TEST_CASE("a random sweep draws no settings twice, and ends when it has drawn them all") {
  const Project project(
      "sweep: {method: random, trials: 50, parameters: {seed: {integer: [1, 6]}, model.dropout: "
      "[0, 0.1]}}");
  const Space space(read_config(project / "run.yaml"));
  std::set<std::string> drawn;
  for (std::size_t trial = 0; trial < space.trials(); ++trial) {
    drawn.insert(to_json(space.settings_at(space.point_of(trial))));
  }
  CHECK(space.trials() == 12);
  CHECK(drawn.size() == 12);
}

}  // namespace descent::test
