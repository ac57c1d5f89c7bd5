#include "descent/config/stack.hpp"

#include <map>

#include "descent/config/yaml.hpp"
#include "descent/core/options.hpp"
#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {
namespace {

using Words = std::vector<std::string>;

Value tree(std::string_view text) {
  Problems problems;
  return parse_yaml(text, nullptr, problems);
}

std::optional<Words> optimizer_keys(std::string_view section, std::string_view type) {
  const std::map<std::string_view, Words> types{{"", {"rate", "beta"}},
                                                {"adam", {"rate", "beta"}},
                                                {"sgd", {"rate", "momentum"}},
                                                {"none", {}}};
  return section == "optimizer" && types.contains(type) ? std::optional(types.at(type))
                                                        : std::nullopt;
}

Value load(const std::filesystem::path& file, const Words& overrides = {}) {
  const StackRules rules{.keys_of = optimizer_keys, .lower_lists = {"below"}};
  Problems problems;
  Value config = load_config(file, overrides, rules, problems);
  problems.throw_if_any();
  return config;
}

Value stacked(std::string_view text, const Words& overrides) {
  return load(Scratch().write("run.yaml", text), overrides);
}

}  // namespace

TEST_CASE("extends, file and overrides stack in that order") {
  const Scratch scratch;
  scratch.write("base/low.yaml", "b: 2\nc: 2\nmap: {list: [1, 2], path: rows.csv}");
  scratch.write("base/middle.yaml", "extends: low.yaml\nd: 3");
  const auto file = scratch.write("run.yaml", "extends: base/middle.yaml\nc: 4\nmap: {list: [3]}");
  const Value config = load(file, {"d=5"});
  CHECK(config == tree("{b: 2, c: 4, d: 5, map: {list: [3], path: rows.csv}}"));
  CHECK(config.at("d").origin().describe() == "--set d=5");
  CHECK(from_value<std::filesystem::path>(config.at("map").at("path")) ==
        scratch / "base/rows.csv");

  CHECK(load(file, {"a=null"}).at("a").is_null());
  CHECK(load(file, {"extends=null"}) == tree("{c: 4, map: {list: [3]}}"));
}

TEST_CASE("an edit of a lower layer's list waits for that layer") {
  Value own = stacked("a: {x: 1}", {"a.below.1.y=2", "a.below.1.below.0=3"});
  const auto edits = take_item_edits(own, {.keys_of = {}, .lower_lists = {"below"}});
  CHECK(own == tree("a: {x: 1}"));
  Value all = stack_over(tree("a: {below: [{y: 0}, {y: 1, below: [8, 9]}, {}]}"), own, {});
  Problems problems;
  for (const auto& [key, value] : edits) {
    set_key(all, key, value, {}, problems);
  }
  CHECK(all == tree("a: {below: [{y: 0}, {y: 2, below: [3, 9]}, {}], x: 1}"));
}

TEST_CASE("a new type drops only the keys that it lacks") {
  const char* sgd = "optimizer: {type: SGD, rate: 1, momentum: 2, typo: 3}";
  const Value adam = tree("optimizer: {type: adam, rate: 1, typo: 3}");
  CHECK(stacked(sgd, {"optimizer=adam"}) == adam);
  CHECK(stacked(sgd, {"optimizer.type=adam"}) == adam);
  CHECK(stacked(sgd, {"optimizer={type: adam, momentum: null}"}) == adam);
  CHECK(stacked(sgd, {"optimizer=none"}) == tree("optimizer: {type: none, typo: 3}"));
  CHECK(stacked(sgd, {"optimizer=null", "optimizer.beta=1"}) == tree("optimizer: {beta: 1}"));
  CHECK(stacked("optimizer: {beta: 1}", {"optimizer=sgd"}) == tree("optimizer: {type: sgd}"));
  CHECK(stacked("optimizer: sdg", {"optimizer.rate=1"}) == tree("optimizer: {type: sdg, rate: 1}"));
}

TEST_CASE("an override changes only its own key") {
  CHECK(stacked("a: &a {x: 1}\nb: *a", {"b.x=2"}) == tree("{a: {x: 1}, b: {x: 2}}"));
  CHECK(stacked("p: [{x: 1}, {x: 1}]", {"p.1.y=2", "p.2.z=a=b"}) ==
        tree("p: [{x: 1}, {x: 1, y: 2}, {z: a=b}]"));
  CHECK(stacked("optimizer: sgd", {"optimizer.0.rate=2"}) ==
        tree("optimizer: [{type: sgd, rate: 2}]"));
  CHECK(stacked("s: {a.b: 1, 0: 1}", {"s.a.b=2", "s.0=3"}) == tree("s: {a.b: 2, 0: 3}"));
}

TEST_CASE("bad overrides are reported together") {
  const Words overrides{"seed", "seed=", "p.3=1", "p.x=1", "a..b=1", "p[0]=1", "q.0=1"};
  check_mentions(error_of([&] { stacked("p: [1]", overrides); }),
                 {"7 problems", "--set seed: expected KEY=VALUE", "no item 3", "p.0.x",
                  "'a..b' is no key", "no list 'q'"});
  check_mentions(error_of([&] { stacked("p: x", {"p=,"}); }), {R"(--set 'p=","')"});
  CHECK(stacked("p: x", {R"(p=",")"}).at("p") == ",");
}

TEST_CASE("a loop, a missing file and a file that is no map are refused") {
  const Scratch scratch;
  scratch.write("b.yaml", "\nextends: ./a.yaml");
  check_mentions(error_of([&] { load(scratch.write("a.yaml", "extends: b.yaml")); }),
                 {"b.yaml:2", "loop"});
  check_mentions(error_of([] { stacked("extends: gone.yaml", {}); }),
                 {"run.yaml:1", "gone.yaml", "No such file"});
  check_mentions(error_of([] { stacked("extends: {a: b}", {}); }), {"expected a path"});
  check_mentions(error_of([] { stacked("x,y\n1,2\n", {}); }), {"run.yaml:1", "key: value"});
}

}  // namespace descent::test
