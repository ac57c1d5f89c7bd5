#include "descent/features/terms.hpp"

#include <fmt/format.h>

#include <set>

#include "support/tables.hpp"

namespace descent::test {
namespace {

std::multiset<std::u32string> terms_of(std::string_view text) {
  const std::u32string characters = folded(text);
  std::multiset<std::u32string> terms;
  for_terms(text, [&](const Term& term, std::size_t end) {
    CHECK(Term::of(*terms.insert(characters.substr(end - term.length, term.length))).hash ==
          term.hash);
  });
  return terms;
}

}  // namespace

TEST_CASE("a text's terms are its trigrams, its words and their pairs") {
  CHECK((terms_of("To GO, a go") ==
         std::multiset<std::u32string>{U" to", U"to ", U" to ", U" go", U"go ", U" go ", U" to go ",
                                       U" a ", U" go", U"go ", U" go ", U" a go "}));
  CHECK((terms_of("不好") ==
         std::multiset<std::u32string>{U"不", U"好", U"不好", U" 不好", U"不好 ", U" 不好 "}));
  CHECK(terms_of(" ,").empty());
  CHECK(terms_of(std::string(40, 'x')).size() == 40);
}

TEST_CASE("the order of two words can turn a text's meaning") {
  const Project project(
      "data: {train: rows.csv, target: y, columns: {review: text}}\ntrain: {epochs: 5}");
  project.write("rows.csv", table_of("review,y", 1000, 0, [](Random& random) {
                  const bool praises = random.below(2) == 0;
                  const bool denies = random.below(2) == 0;
                  return fmt::format("w{} {}{} {}w{},{}", random.below(90), denies ? "not " : "",
                                     praises ? "good" : "bad", denies ? "" : "not ",
                                     random.below(90), praises == denies ? "cold" : "warm");
                }));
  CHECK(project.train("out").at("metrics").at("validation_accuracy").number() > 0.97);
}

}  // namespace descent::test
