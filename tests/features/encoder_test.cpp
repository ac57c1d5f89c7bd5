#include "descent/features/encoder.hpp"

#include <fmt/format.h>

#include <cmath>

#include "descent/formats/json.hpp"
#include "table/encoded.hpp"

namespace descent::test {
namespace {

constexpr std::string_view mixed_csv =
    "a,colour,same,y\n1,red,7,1.5\n5,blue,7,5.5\n,,7,1.5\n103,green,,21.5\n";

TEST_CASE("scales, fills, flags and codes come from the training rows alone") {
  CsvFixture fixture(mixed_csv);
  const Encoder encoder = fit_on(fixture, {0, 1, 2});
  CHECK(encoder.shape().numbers == 3);
  CHECK(encoder.shape().categories == std::vector<std::size_t>{3});
  const Encoded encoded = encode_all(fixture.load(), encoder);
  CHECK(encoded.numbers == Floats{-1, 0, 0, 1, 0, 0, 0, 0, 1, 50, 0, 0});
  CHECK(encoded.codes == std::vector<std::int32_t>{1, 0, 2, unseen_category});
  check_mentions(fixture.logged(), {"'colour'", "1 of its 3 categories"});
}

TEST_CASE("robust scaling takes the median and the quartiles, as scikit-learn does") {
  CsvFixture fixture("a,mostly,y\n1,0,1.5\n2,0,2\n4,0,3\n7,0,4\n1000,5,5\n,,6\n");
  fixture.options.normalize = Normalize::robust;
  const Floats numbers = encode_all(fixture.load(), fit_on(fixture, {0, 1, 2, 3, 4})).numbers;
  const Floats expected{-0.6F, 0, -0.4F, 0, 0, 0, 0.6F, 0, 199.2F, 2.5F, 0, 0};
  REQUIRE(numbers.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(numbers[i] == doctest::Approx(expected[i]));
  }
}

TEST_CASE("quantile scaling gives each number the normal quantile of its rank") {
  CsvFixture fixture(csv_of("skewed,coin,y", 1001, [](int row) {
    return fmt::format("{},{},{}.5", row < 1000 ? std::exp(row / 100.0) : 1e30, row % 4 / 3,
                       row % 7);
  }));
  fixture.options.normalize = Normalize::quantile;
  Rows rows(1000);
  std::iota(rows.begin(), rows.end(), 0U);
  const Encoder encoder = fit_on(fixture, rows);
  const Floats numbers = encode_all(fixture.load(), encoder).numbers;
  for (const std::size_t row : rows) {
    const double share_below = std::erfc(-numbers[2 * row] / std::sqrt(2)) / 2;
    CHECK(std::abs(share_below - (static_cast<double>(row) + 0.5) / 1000) < 0.004);
  }
  CHECK(numbers[2000] == numbers[1998]);
  // The normal quantiles of 3/8 and 7/8, the mean ranks of the two values.
  CHECK(numbers[1] == doctest::Approx(-0.318639));
  CHECK(numbers[7] == doctest::Approx(1.150349));
  std::vector<float> quantiles;
  const Value value = parse_json(to_json(encoder.to_value(quantiles, quantiles)));
  const Encoder saved = Encoder::from_value(value, quantiles, {});
  CHECK(encode_all(fixture.load(), saved).numbers == numbers);
}

TEST_CASE("regression targets are standardised, in the order that the options name them") {
  CsvFixture fixture("x,y,z\n1,1.5,10\n2,5.5,30\n3,21.5,0\n");
  fixture.options.target = {"z", "y"};
  fixture.options.normalize = Normalize::none;
  const Encoder encoder = fit_on(fixture, {0, 1});
  CHECK(encoder.task() == Task::regression);
  CHECK(encoder.shape().outputs == 2);
  CHECK(encode_all(fixture.load(), encoder).targets == Floats{-1, -1, 1, 1, -2, 9});
  CHECK(encoder.output().encode_target(1, 21.5) == 9);
  CHECK(encoder.output().targets[0].scale == 10);
}

TEST_CASE("labels come back as written, sorted as numbers if all are numbers") {
  const auto classes = [](std::string_view csv) {
    CsvFixture fixture(csv);
    fixture.options.task = Task::classification;
    return fit_on(fixture, {0, 1}).classes();
  };
  CHECK(classes("x,y\n1,human\n2,bot\n") == Labels{"bot", "human"});
  CHECK(classes("x,y\n1,10\n2,+1\n3,-1\n4,2\n5,2.0\n") == Labels{"-1", "+1", "2", "10"});
  CHECK(classes("x,y\n1,2\n2,10\n3,many\n") == Labels{"10", "2", "many"});
}

TEST_CASE("without normalization the inputs are the file's numbers") {
  constexpr int width = 37;
  std::string csv = "y";
  Floats expected;
  for (int column = 0; column < width; ++column) {
    csv += fmt::format(",x{}", column);
  }
  for (const int row : {1, 0}) {
    csv += fmt::format("\n{}", row);
    for (int column = 0; column < width; ++column) {
      const double number = column * column * 0.731 - row * 0.1;
      csv += fmt::format(",{}", number);
      expected.push_back(static_cast<float>(number));
    }
  }
  CsvFixture fixture(csv);
  fixture.options.normalize = Normalize::none;
  const Encoded encoded = encode_all(fixture.load(), fit_on(fixture, {0, 1}));
  CHECK(encoded.numbers == expected);
  CHECK(encoded.targets == Floats{1, 0});
}

TEST_CASE("rare categories share a code with unseen ones") {
  CsvFixture fixture("c,y\nb,p\nb,q\na,p\nd,q\ne,p\n");
  fixture.options.min_category_rows.given = 2;
  CHECK(encode_all(fixture.load(), fit_on(fixture, {0, 1, 2, 3})).codes ==
        std::vector<std::int32_t>{0, 0, 1, 1, 1});
}

TEST_CASE("frequent categories are not pooled for being many") {
  CsvFixture fixture(
      csv_of("c,y", 15'000, [](int i) { return fmt::format("s{},{}", i % 3000, i % 2); }));
  Rows rows(15'000);
  std::iota(rows.begin(), rows.end(), 0U);
  CHECK(fit_on(fixture, rows).shape().categories == std::vector<std::size_t>{3000});
}

TEST_CASE("weights have a mean of 1 over the training rows") {
  CsvFixture fixture("x,w,y\n1,1,a\n2,2,a\n4,3,a\n8,2,b\n");
  const auto weights = [&] {
    return encode_all(fixture.load(), fit_on(fixture, {0, 1, 2, 3})).weights;
  };
  fixture.options.class_weights.balanced = true;
  CHECK(weights() == Floats{2.0F / 3, 2.0F / 3, 2.0F / 3, 2});
  fixture.options.weight = "w";
  fixture.options.class_weights = {};
  CHECK(weights() == Floats{0.5, 1, 1.5, 1});
  fixture.options.class_weights.of_class = {{"b", 5}};
  CHECK(weights() == Floats{0.25, 0.5, 0.75, 2.5});
  fixture.options.class_weights.of_class = {{"c", 5}};
  check_mentions(error_of(weights), {"data.class_weights", "'c'"});
}

TEST_CASE("several columns of 0 and 1, or of true and false, are labels") {
  CsvFixture fixture("x,a,b\n1,TRUE,1\n2,false,0\n");
  fixture.options.target = {"b", "a"};
  const Encoder encoder = fit_on(fixture, {0, 1});
  CHECK(encoder.task() == Task::multilabel);
  CHECK(encode_all(fixture.load(), encoder).targets == Floats{1, 1, 0, 0});
  fixture.options.task = Task::multilabel;
  fixture.options.target = {"x", "a"};
  check_mentions(fixture.error(), {"rows.csv:3", "multilabel"});
}

TEST_CASE("a date becomes its time and the cycles that vary") {
  CsvFixture fixture("d,y\n1970-01-01,a\n1970-01-15,b\n,a\n");
  const Floats numbers = encode_all(fixture.load(), fit_on(fixture, {0, 1, 2})).numbers;
  // 14 days are 0.24084 radians of a year.
  const Floats expected{-1, 0, 1, 0, 1, 0.238517F, 0.971138F, 0, 0, 0, 0, 1};
  REQUIRE(numbers.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(numbers[i] == doctest::Approx(expected[i]));
  }
}

TEST_CASE("dates over several months also give their day of the month") {
  CsvFixture fixture("d,y\n1969-10-31,a\n2000-02-29,b\n2024-03-01,a\n1950-07-16,b\n");
  const Encoder encoder = fit_on(fixture, {0, 1, 2, 3});
  const Floats numbers = encode_all(fixture.load(), encoder).numbers;
  for (std::size_t row = 0; const double day : {31, 29, 1, 16}) {
    CHECK(numbers[++row * encoder.shape().numbers - 1] == doctest::Approx((day - 16) / 9));
  }
}

TEST_CASE("an encoder binds to another table by name") {
  CsvFixture fixture("a,b,y\n0,10,p\n2,30,q\n");
  const Encoder encoder = fit_on(fixture, {0, 1});
  const Encoded encoded = encode_all(CsvFixture("y,b,c,a\nq,40,5,1\np,20,6,0\n").load(), encoder);
  CHECK(encoded.numbers == Floats{0, 2, -1, 0});
  CHECK(encoded.targets == Floats{1, 0});
  check_mentions(error_of([&] { encode_all(CsvFixture("a,y\n1,p\n2,q\n").load(), encoder); }),
                 {"no column 'b'"});
  CHECK(encode_all(CsvFixture("a,b,y\n1,1,p\n2,2,r\n").load(), encoder).targets ==
        Floats{0, unseen_category});
}

TEST_CASE("an encoder survives JSON exactly, and a damaged one is refused") {
  CsvFixture fixture(mixed_csv);
  const Encoder encoder = fit_on(fixture, {0, 2, 3});
  std::vector<float> none;
  const Value saved = parse_json(to_json(encoder.to_value(none, none)));
  const Encoder restored = Encoder::from_value(saved, none, none);
  CHECK(restored.to_value(none, none) == encoder.to_value(none, none));
  CHECK(encode_all(fixture.load(), restored) == encode_all(fixture.load(), encoder));

  const auto error_with = [&](std::string_view key, const Value& value) {
    Value damaged = saved;
    damaged.set(key, value);
    return error_of([&] { Encoder::from_value(damaged, none, none); });
  };
  check_mentions(error_with("numbers", 3), {"damaged"});
  check_mentions(error_with("targets", Value::list()), {"target"});
  check_mentions(error_with("classes", Value::list({"a", "b"})), {"classification"});
  Value numbers = saved.at("numbers");
  numbers.items().front().set("scale", 0);
  check_mentions(error_with("numbers", numbers), {"'scale'"});
  numbers.items().front().set("knots", 3);
  check_mentions(error_with("numbers", numbers), {"lacks quantiles"});
}

}  // namespace
}  // namespace descent::test
