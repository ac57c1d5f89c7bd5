#include "descent/formats/json.hpp"

#include <cmath>

#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("JSON keeps order, kinds and every digit") {
  const char* text = R"({"z":[1,2.0,0.1,9007199254740993],"a":{"é\n":null},"m":true})";
  CHECK(to_json(parse_json(text)) == text);
  CHECK(parse_json("18446744073709551615").number() == 0x1p64);
  CHECK(to_json(Value::list({std::nan(""), HUGE_VAL})) == "[null,null]");
  CHECK(to_pretty_json(Value::map({{"a", 1}})) == "{\n  \"a\": 1\n}\n");
}

TEST_CASE("bad or bottomless JSON is refused") {
  check_mentions(error_of([] { parse_json("{\"a\":"); }), {"not valid JSON"});
  check_mentions(error_of([] { parse_json(std::string(100'000, '[')); }), {"deeper"});
}

}  // namespace descent::test
