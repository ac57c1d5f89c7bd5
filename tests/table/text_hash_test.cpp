#include "descent/table/text_hash.hpp"

#include <doctest/doctest.h>

namespace descent::test {

TEST_CASE("a text's key depends on each of its bytes") {
  for (std::size_t size = 1; size <= 40; ++size) {
    const std::string text(size, 'a');
    const std::string copy = text;
    CHECK(TextKey(text) == TextKey(copy));
    for (std::size_t place = 0; place < size; ++place) {
      std::string other = text;
      other[place] = 'b';
      CHECK_FALSE(TextKey(text) == TextKey(other));
    }
  }
}

}  // namespace descent::test
