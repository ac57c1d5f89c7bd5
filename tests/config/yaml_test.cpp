#include "descent/config/yaml.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "descent/core/random.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

Value yaml(std::string_view text) {
  Problems problems;
  Value value = parse_yaml(text, std::make_shared<const Source>(Source{"a.yaml", ""}), problems);
  problems.throw_if_any();
  return value;
}

void check_refused(std::string_view text, std::initializer_list<std::string_view> parts) {
  check_mentions(error_of([&] { yaml(text); }), parts);
}

Value random_tree(Random& random, int depth) {
  const std::vector<Value> scalars{{},     true,      -7,       0.1,   1e300,    2.0,    "",
                                   "010",  "1e-3",    "null",   "No",  "<<",     "a: b", "*.bias",
                                   "- x ", "a\n\tb#", "C:\\\"", "---", "\u00A0", "/a/b", "é,]"};
  const std::uint64_t kind = depth == 0 ? 0 : random.below(3);
  if (kind == 0) {
    return scalars[random.below(scalars.size())];
  }
  Value tree = kind == 1 ? Value::list() : Value::map();
  for (std::uint64_t left = random.below(6); left > 0; --left) {
    if (tree.is_list()) {
      tree.push_back(random_tree(random, depth - 1));
    } else {
      const Value& key = scalars[1 + random.below(scalars.size() - 1)];
      tree.set(key.text(), random_tree(random, depth - 1));
    }
  }
  return tree;
}

}  // namespace

TEST_CASE("plain scalars are typed and keep their spelling") {
  CHECK(yaml("010").integer() == 10);
  CHECK(yaml("010").text() == "010");
  CHECK(yaml("+5").integer() == 5);
  CHECK(yaml("1e-3").number() == 0.001);
  CHECK(yaml("-.5").number() == -0.5);
  CHECK(yaml("99999999999999999999").number() == 1e20);
  CHECK(yaml("-.inf").number() == -std::numeric_limits<double>::infinity());
  CHECK(std::isnan(yaml(".NaN").number()));
  CHECK(yaml("True").boolean());
  CHECK(yaml("[~, null, !!float 1, !!str 1]") == Value::list({{}, {}, 1, "1"}));
  for (const char* text : {"0x10", "1_000", "0,1", "nan", "inf", "+-1", "1e", "'1'", "\"null\""}) {
    CHECK_MESSAGE(yaml(text).is_text(), text);
  }
}

TEST_CASE("an entry is placed at its key's line, whatever ends the lines") {
  for (const char* text : {"a: 1\nb:\n  - x\n  - y",
                           "\xEF\xBB\xBF"
                           "a: 1\r\nb:\r\n  - x\r\n  - y\r\n",
                           "a: 1\rb:\r  - x\r  - y\r---\r"}) {
    const Value value = yaml(text);
    CHECK(value == Value::map({{"a", 1}, {"b", Value::list({"x", "y"})}}));
    CHECK(value.at("b").origin().describe() == "a.yaml:2");
    CHECK(value.at("b").items()[1].origin().line == 4);
  }
  CHECK(yaml("# nothing\n").is_null());
  CHECK(yaml("{\n\t\"a\": 1\n}").at("a") == 1);
}

TEST_CASE("merges give way to a map's own keys and to earlier merges") {
  const Value value = yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc:\n  x: 3\n  <<: [*a, *b]\n");
  CHECK(value.at("c") == yaml("{x: 3, y: 1, z: 2}"));
  check_refused("a:\n  <<: 3\n", {"a.yaml:2", "only maps"});
}

TEST_CASE("recoverable faults are reported together") {
  check_refused("a:\n  b: 1\n  b: 2\nc: {rate: 0,1}\nd: {e:1}\nf: !env X\n[g]: 1\nh: \u201Ci\n",
                {"6 problems", "a.yaml:3: a.b", "line 2 and on line 3", "a.yaml:4: c: a comma",
                 "'e:1' needs a space", "'!env'", "a key must be a name", "curly"});
  CHECK(yaml("{0: 1,1: 2}").entries().size() == 2);
}

TEST_CASE("a syntax error names its line and its cause") {
  check_refused("a:\n\tb: 1\n", {"a.yaml:2", "tab"});
  check_refused("```yaml\na: 1\n```\n", {"a.yaml:1", "fence"});
  check_refused("a:\n\u00A0\u00A0b: 1\n", {"a.yaml:2", "no-break"});
  check_refused("a: 1\nb:\u00A02\nc: 3\n", {"a.yaml:2", "no-break"});
  check_refused("a: 1\n---\nb: 2\n", {"a.yaml:2", "second"});
  check_refused("a: 1\nb: \"x\nc: 2\n", {"a.yaml:2", "quote"});
  check_refused("a: 1\nb: [1, 2\nc: 2\n", {"a.yaml:2", "bracket"});
  check_refused("a: 1\nb: *.bias\n", {"a.yaml:2", "quote"});
  check_refused("a: 1\n  b: 2\n", {"a.yaml:2", "indentation"});
  check_refused("a: \"C:\\data\"\n", {"a.yaml:1", "single quotes"});
  check_refused(",", {"a.yaml:1", "stray"});
  check_refused("\xFF\xFEz", {"UTF-16"});
  check_refused("a: \x04", {"control"});
}

TEST_CASE("nesting and aliases are bounded") {
  check_refused(std::string(5000, '[') + std::string(5000, ']'), {"deeper"});
  check_refused("a: &a [1, *a]", {"loop"});
  std::string wide = "a0: &a0 x\n";
  std::string deep = wide;
  for (int i = 1; i < 50; ++i) {
    wide += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
    deep += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  check_refused(wide, {"aliases expand"});
  check_refused(deep, {"deeper"});
}

TEST_CASE("written YAML is readable") {
  const char* text = "model:\n  hidden: [64, 64]\nparams:\n  - match: \"*.bias\"\n    id: 010\n";
  CHECK(to_yaml(yaml(text)) == text);
  CHECK(to_yaml(Value::list({1.0, -HUGE_VAL, std::nan("")})) == "[1.0, -.inf, .nan]\n");
}

TEST_CASE("any tree survives writing and reading") {
  Random random(1, "trees");
  for (int trial = 0; trial < 300; ++trial) {
    const Value tree = random_tree(random, 3);
    const std::string text = to_yaml(tree);
    CHECK_MESSAGE(yaml(text) == tree, text);
  }
}

}  // namespace descent::test
