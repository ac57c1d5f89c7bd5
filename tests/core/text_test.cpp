#include "descent/core/text.hpp"

#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("suggestions know typos, parts and initials") {
  const std::vector<std::string> known{"learning_rate", "momentum"};
  for (const char* name : {"learnign_rate", "rate", "lr"}) {
    CHECK(suggest(name, known) == "did you mean 'learning_rate'?");
  }
  CHECK(suggest("colour", known) == "choose from: learning_rate, momentum");
}

TEST_CASE("quoting escapes control characters and cuts between characters") {
  CHECK(quote("a\n") == "'a\\x0a'");
  const std::string start(79, 'a');
  CHECK(quote(start + "é") == "'" + start + "...'");
}

TEST_CASE("texts are split, matched and formatted") {
  CHECK(join(split("a,,b,", ','), "|") == "a||b|");
  CHECK(trim(" \ta b\n") == "a b");
  CHECK(glob_matches("dense[12].*", "dense2.bias"));
  CHECK_FALSE(glob_matches("*.bias", "dense2.weight"));
  CHECK(format_number(0.1) == "0.1");
  CHECK(format_count(1234567) == "1,234,567");
  CHECK(format_count(-123) == "-123");
  CHECK(format_bytes(1536) == "1.5 KiB");
}

}  // namespace descent::test
