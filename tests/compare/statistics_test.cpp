#include "descent/compare/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "descent/core/random.hpp"
#include "support/checks.hpp"

namespace descent::test {
namespace {

constexpr std::size_t table_rows = 200;

/// A simulated sweep on one table. Each setting does better on some rows and worse on others, and
/// each run has noise of its own. Over all possible rows, a setting's error is its entry of
/// `truths`.
struct Study {
  std::vector<double> truths;
  std::size_t groups = truths.size();
  std::size_t repeats = 8;
  /// With 1, a fifth of the rows are held out.
  std::size_t folds = 1;
  double row_effect = 1;
  double run_noise = 0.05;

  std::vector<Estimate> simulate(Random random) const {
    const std::size_t held_out = table_rows / (folds > 1 ? folds : 5);
    std::vector<std::vector<double>> errors;
    std::vector<Scores> settings;
    for (const double truth : truths) {
      std::ranges::generate(errors.emplace_back(table_rows),
                            [&] { return truth + row_effect * random.normal(); });
      settings.push_back({settings.size() % groups, {}, {}});
    }
    std::vector<std::size_t> rows(table_rows);
    std::iota(rows.begin(), rows.end(), 0);
    for (std::size_t part = 0; part < repeats * folds; ++part) {
      if (part % folds == 0) {
        random.shuffle(std::span(rows));
        std::ranges::for_each(settings, [](Scores& one) { one.repeats.push_back(0); });
      }
      for (std::size_t i = 0; i < settings.size(); ++i) {
        double score = run_noise * random.normal();
        for (const std::size_t row : std::span(rows).subspan(part % folds * held_out, held_out)) {
          score += errors[i][row] / static_cast<double>(held_out);
        }
        settings[i].folds.push_back(score);
        settings[i].repeats.back() += score / static_cast<double>(folds);
      }
    }
    const double ratio = static_cast<double>(held_out) / static_cast<double>(table_rows - held_out);
    return estimate_groups(settings, groups, {false, row_effect > 0 ? repeats * folds : 1, ratio});
  }

  /// The mean of what `measure` finds in each of many sweeps.
  template <class Measure>
  double mean_of(const Measure& measure) const {
    constexpr int sweeps = 1000;
    double sum = 0;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      sum += measure(simulate(Random(sweep, "study")));
    }
    return sum / sweeps;
  }
};

double calls_any_worse(const std::vector<Estimate>& groups) {
  return std::ranges::count(groups, Verdict::worse, &Estimate::verdict) > 0 ? 1 : 0;
}

std::vector<double> equal_settings(std::size_t count) { return std::vector<double>(count, 5); }

}  // namespace

TEST_CASE("Student's quantiles are SciPy's") {
  CHECK(student_quantile(0.025, 1) == doctest::Approx(12.706204736).epsilon(1e-8));
  CHECK(student_quantile(0.025, 7) == doctest::Approx(2.364624252).epsilon(1e-8));
  CHECK(student_quantile(0.0005, 30) == doctest::Approx(3.645958635).epsilon(1e-8));
}

TEST_CASE("equal settings are called different about one time in twenty at most") {
  for (const Study& study :
       {Study{equal_settings(2)}, Study{.truths = equal_settings(2), .repeats = 3},
        Study{.truths = equal_settings(2), .repeats = 30},
        Study{.truths = equal_settings(2), .row_effect = 0}, Study{equal_settings(8)},
        Study{.truths = equal_settings(12), .groups = 3},
        Study{.truths = equal_settings(3), .repeats = 1, .folds = 5},
        Study{.truths = equal_settings(3), .repeats = 4, .folds = 5}}) {
    const double rate = study.mean_of(calls_any_worse);
    MESSAGE(study.truths.size(), " settings in ", study.groups, " groups, ", study.repeats, " x ",
            study.folds, ": ", rate);
    // That is 5% and two standard errors of the simulation.
    CHECK(rate <= 0.064);
  }
}

TEST_CASE("a setting that is clearly worse is called so") {
  const Study study{{5, 5, 5.8}};
  CHECK(study.mean_of([](const auto& groups) { return groups[2].verdict == Verdict::worse; }) >
        0.95);
}

TEST_CASE("choosing the best of many equal settings flatters neither the mean nor its interval") {
  const Study study{.truths = equal_settings(10), .groups = 1, .repeats = 5, .row_effect = 0};
  // The best of ten means would be too low by 1.54 standard errors, which is 0.034.
  CHECK(std::abs(study.mean_of([](const auto& groups) { return groups[0].mean; }) - 5) < 0.003);
  CHECK(study.mean_of([](const auto& groups) { return groups[0].low < 5 && 5 < groups[0].high; }) >
        0.93);
}

TEST_CASE("a lead of one row in a few repeats is a tie, and one score is no test") {
  const auto verdict_of_second = [](const std::vector<double>& first,
                                    const std::vector<double>& second) {
    return estimate_groups({{0, first, first}, {1, second, second}}, 2,
                           {.higher_is_better = true, .max_step = 0.05})[1]
        .verdict;
  };
  CHECK(verdict_of_second({0.98, 0.96}, {0.97, 0.95}) == Verdict::tied);
  CHECK(verdict_of_second({0.9, 0.9, 0.9}, {0.9, 0.9, 0.9}) == Verdict::tied);
  CHECK(verdict_of_second({1, 1, 1}, {0.5, 0.5, 0.5}) == Verdict::worse);
  CHECK(verdict_of_second({0.99}, {0.5}) == Verdict::tied);
  CHECK(verdict_of_second({0.5, 0.51, 0.52}, {0.99, 0.98, 0.99}) == Verdict::best);
}

}  // namespace descent::test
