#include <fmt/format.h>

#include <functional>

#include "descent/core/random.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/io/unicode.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/table_prediction.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

using TextRow = std::vector<std::string>;
const TextRow respelt_names{"amount", "share", "day", "town", "flag", "y"};

/// One of the ways to write a table. Style 0 of everything is the plainest.
struct Style {
  bool decimal_comma = false;
  std::uint64_t amount = 0;
  std::uint64_t share = 0;
  std::uint64_t day = 0;
  std::uint64_t text = 0;
  std::string separator = ",";
};

Style random_style(Random& random) {
  return {random.below(2) == 0, random.below(4), random.below(2),
          random.below(6),      random.below(3), std::string(1, ",;\t|"[random.below(4)])};
}

/// The same rows for every style. With `mixes`, some categories are not written as most are.
std::vector<TextRow> respelt_rows(const Style& style, bool mixes) {
  Random random(0, "rows");
  std::vector<TextRow> rows;
  for (int row = 0; row < 120; ++row) {
    const auto [whole, cents, share] =
        std::array{random.below(9000) + 1000, random.below(100), random.below(100)};
    const auto [year, month, day] =
        std::array{15 + random.below(9), 1 + random.below(12), 1 + random.below(28)};
    const auto spell = [](const TextRow& forms, std::uint64_t form, const auto&... fields) {
      return fmt::format(fmt::runtime(forms.at(form)), fields...);
    };
    const char point = style.decimal_comma ? ',' : '.';
    const std::string town = TextRow{"Köln", "New York", "Oslo"}[random.below(3)];
    const bool flag = random.below(2) == 0;
    const std::uint64_t text = mixes && row % 5 != 4 ? 0 : style.text;
    rows.push_back(
        {row % 11 == 0 ? TextRow{"", "NA", "-", "null"}[style.amount]
                       : spell({"{0}{1:03}{3}{2:02}", "${0}{4}{1:03}{3}{2:02}",
                                "{0} {1:03}{3}{2:02} €", "{0}{1:03}{3}{2:02} kg"},
                               style.amount, whole / 1000, whole % 1000, cents, point,
                               style.decimal_comma ? '.' : ','),
         spell({"0{1}{0:02}", "{0}%"}, style.share, share, point),
         spell({"20{0}-{1:02}-{2:02}", "{2}/{1}/20{0}", "{1:02}/{2:02}/{0}", "20{0}{1:02}{2:02}",
                "{2:02}.{1:02}.{0}", "20{0}{1:02}{2:02}T000000Z"},
               style.day, year, month, day),
         TextRow{town, with_capitals(town, Capitals::all), decomposed(town) + "\u00A0"}[text],
         std::vector<TextRow>{{"False", "True"}, {"NO", "YES"}, {"0", "1"}}[text][flag ? 1 : 0],
         std::to_string(whole / 10 + share + 300 * year)});
  }
  return rows;
}

std::string saved_as(const Style& style, const std::vector<TextRow>& rows) {
  std::string text = join(respelt_names, style.separator) + '\n';
  for (const TextRow& row : rows) {
    text += '"' + join(row, '"' + style.separator + '"') + "\"\n";
  }
  return text;
}

}  // namespace

TEST_CASE("a respelt table gives the same model, and a row the same prediction however it comes") {
  const Project project("data: {train: rows.csv, target: y}");
  const auto train_on = [&](const Style& style) {
    project.write("rows.csv", saved_as(style, respelt_rows(style, true)));
    project.train("out", {"--overwrite"});
    return output_of(project, "trainer predict out rows.csv");
  };
  const std::string expected = train_on({});
  std::filesystem::rename(project / "out", project / "plain");
  Random random(1, "styles");
  for (int trial = 0; trial < 12; ++trial) {
    Style style = random_style(random);
    CAPTURE(saved_as(style, respelt_rows(style, true)).substr(0, 400));
    CHECK((train_on(style) == expected));

    const std::vector<TextRow> rows = respelt_rows(style, false);
    const std::size_t row = random.below(rows.size());
    const std::string among_others = split(expected, '\n').at(row + 1);
    project.write("one.csv", saved_as(style, {rows[row]}));
    CHECK(output_of(project, "trainer predict out one.csv") ==
          "prediction\n" + among_others + '\n');
    NamedRow named;
    for (std::size_t column = 0; column < respelt_names.size(); ++column) {
      named[respelt_names[column]] = rows[row][column];
    }
    CHECK(static_cast<float>(predict_row(load_model(project / "out"), named).values.at("y")) ==
          std::stof(among_others));

    // The plain model knows no kilograms.
    style.amount %= 3;
    project.write("other.csv", saved_as(style, respelt_rows(style, false)));
    CHECK((output_of(project, "trainer predict plain other.csv") == expected));
  }
}

TEST_CASE("a rare category is not stored, and an unseen one is predicted like it") {
  const Project project("data: {train: rows.csv, target: y}");
  std::string table = "town,y\n";
  for (int row = 0; row < 400; ++row) {
    table += row % 20 == 0 ? fmt::format("Secret{},99.5\n", row)
                           : fmt::format("t{},{}.5\n", row % 30, row % 30);
  }
  project.write("rows.csv", table);
  project.write("new.csv", "town\nSecret20\nnever seen\nt1\n");
  for (const Arguments& extras :
       {Arguments{"--overwrite"}, Arguments{"--overwrite", "train.folds=2", "data.validation=0"}}) {
    project.train("out", extras);
    output_of(project, "trainer predict out new.csv > p.csv; trainer export out --onnx out.onnx");
    const Arguments predictions = project.cells("p.csv", "prediction");
    CHECK(predictions.at(0) == predictions.at(1));
    CHECK(std::stod(predictions.at(1)) > std::stod(predictions.at(2)) + 20);
    CHECK_FALSE(
        contains(lowercase(project.model_bytes("out") + project.read("out.onnx")), "secret"));
  }
}

TEST_CASE("a category seen once is not stored even among few") {
  const Project project("data: {train: rows.csv, target: y}");
  std::string table = "town,y\n";
  for (int row = 0; row < 100; ++row) {
    table +=
        fmt::format("{}{},{}.5\n", row < 5 ? "Secret" : "town", row < 5 ? row : row % 3, row % 3);
  }
  project.write("rows.csv", table);
  project.train("out");
  CHECK(contains(project.model_bytes("out"), "town2"));
  CHECK_FALSE(contains(project.model_bytes("out"), "Secret"));
}

TEST_CASE("an unseen class is a miss in evaluate and in test rows") {
  const Project project("data: {test: odd.csv}");
  output_of(
      project,
      "sed '2,45s/^Adelie/Emperor/' penguins.csv > odd.csv; sed 2,45d penguins.csv > rest.csv");
  const Value trained = project.train("out").at("metrics");
  const Finished odd = run_trainer(project, {"evaluate", "out", "odd.csv", "--json"});
  check_mentions(odd.err, {"44 of 344 rows", "'Emperor'", "miss"});
  const Value all = parse_json(odd.out);
  const Value rest = parse_json(output_of(project, "trainer evaluate out rest.csv --json"));
  CHECK(all.at("accuracy").number() == doctest::Approx(rest.at("accuracy").number() * 300 / 344));
  CHECK(all.at("balanced_accuracy").number() ==
        doctest::Approx(rest.at("balanced_accuracy").number() * 3 / 4));
  CHECK(all.at("loss").number() == doctest::Approx(rest.at("loss").number()));
  CHECK(all.at("accuracy") == trained.at("test_accuracy"));
  check_mentions(run_shell(project, "head -9 odd.csv | trainer evaluate out -").err,
                 {"no row has a class"});
}

TEST_CASE("a broken input stops predict and evaluate before any output, unless it is allowed") {
  const Project project;
  project.train("out");
  output_of(project, "awk -F, -v OFS=, 'NR > 1 { $5 = 1000 * $5 } 1' penguins.csv > microns.csv");
  for (const std::string command : {"predict", "evaluate"}) {
    const Finished refused = run_trainer(project, {command, "out", "microns.csv"});
    CHECK(refused.status == 2);
    CHECK(refused.out.empty());
    check_mentions(refused.err, {"flipper_length_mm", "--allow-drift"});
    CHECK(run_trainer(project, {command, "out", "microns.csv", "--allow-drift"}).status == 0);
  }
}

TEST_CASE("an empty part file is skipped, and an error names the user's own flag") {
  const Project project("data: {train: 'part-*.csv'}");
  output_of(project, "touch part-0.csv part-2.csv; cp penguins.csv part-1.csv");
  project.train("out");
  CHECK((output_of(project, "trainer predict out part-*.csv") ==
         output_of(project, "trainer predict out penguins.csv")));
  CHECK(run_trainer(project, {"predict", "out", "part-0.csv"}).status == 2);
  for (const auto& [file, flag] :
       {std::pair("penguins.csv", "--target: "), std::pair("absent.csv", "DATA: ")}) {
    const Finished wrong = run_trainer(project, {"init", file, "--target", "speces"});
    check_mentions(wrong.err, {flag});
    CHECK_FALSE(contains(wrong.err, "preset"));
  }
}

}  // namespace descent::test
