#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "checks.hpp"
#include "console.hpp"
#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/evaluation.hpp"
#include "descent/report/metric_tables.hpp"
#include "model_arguments.hpp"

namespace trainer {
namespace {

using descent::Evaluation;
using descent::Value;

/// The highest first.
descent::Metrics drift_of(const Evaluation& evaluation) {
  descent::Metrics columns =
      descent::metrics_from_value(evaluation.drift.is_null() ? Value::map() : evaluation.drift);
  std::ranges::stable_sort(columns, std::greater(), &descent::Metric::value);
  return columns;
}

std::string describe_drift(const Evaluation& evaluation, const descent::Model& model) {
  if (evaluation.drift.is_null()) {
    return "no drift is measured, as this model has no histograms of its training rows\n";
  }
  constexpr std::size_t max_shown = 15;
  // Ten bins of n unchanged rows have an index of about 9 / n, and rarely twice that.
  const double chance = 20 / static_cast<double>(evaluation.rows);
  const descent::Metrics columns = drift_of(evaluation);
  descent::TextTable table{{"column", "drift", ""}};
  for (const auto& [name, index] : columns | std::views::take(max_shown)) {
    const auto kind = std::ranges::find(model.schema->columns, name, &descent::Column::name)->kind;
    const char* remark =
        kind == descent::ColumnKind::text
            ? "new words are not measured"
            : (kind == descent::ColumnKind::date ? "later days are not measured" : "");
    const char* lesser = index > 0.1 + chance ? "moderate" : remark;
    table.rows.push_back(
        {name, fmt::format("{:.3f}", index), index > 0.25 + chance ? "large" : lesser});
  }
  return format_table(table) +
         (columns.size() > max_shown
              ? fmt::format("and {} columns with less\n", columns.size() - max_shown)
              : "");
}

/// A row for each target or segment, with the metrics that say most.
descent::TextTable parts_table(const std::string& heading,
                               const std::vector<descent::PartScores>& parts) {
  const bool has_rows = parts.front().rows > 0;
  descent::TextTable table{{heading}};
  table.headings.resize(has_rows ? 2 : 1, "rows");
  std::vector<std::string> shown{
      "accuracy", "roc_auc", "average_precision", "precision", "recall", "log_loss", "rmse", "mae",
      "r2",       "pinball"};
  std::erase_if(shown, [&](const std::string& name) {
    return std::ranges::count(parts.front().metrics, name, &descent::Metric::name) == 0;
  });
  table.headings.insert(table.headings.end(), shown.begin(), shown.end());
  for (const descent::PartScores& part : parts) {
    auto& row = table.rows.emplace_back(1, part.name.empty() ? "(missing)" : part.name);
    row.resize(has_rows ? 2 : 1, std::to_string(part.rows));
    for (const std::string& name : shown) {
      row.push_back(descent::format_metric(value_of(part.metrics, name)));
    }
  }
  return table;
}

void print_evaluation(const Evaluation& evaluation, const descent::Model& model,
                      const std::string& segment_column) {
  const descent::OutputEncoding& output = model.encoder().output();
  print(
      fmt::format("{} rows{}\n", evaluation.rows,
                  evaluation.confusion.size() == 2
                      ? "; the positive class is " + descent::quote(output.classes[output.positive])
                      : ""));
  if (const Value threshold = model.output_head().describe_thresholds(); !threshold.is_null()) {
    print(fmt::format("the threshold is {}\n", descent::format_threshold(threshold)));
  }
  if (!evaluation.metrics.empty()) {
    print(format_table(descent::metrics_table(evaluation.metrics, evaluation.baseline)));
  }
  if (evaluation.targets.size() > 1) {
    print('\n' + format_table(parts_table("target", evaluation.targets)));
  }
  if (!evaluation.segments.empty()) {
    print('\n' + format_table(parts_table(segment_column, evaluation.segments)));
  }
  if (constexpr std::size_t max_shown = 30;
      !evaluation.confusion.empty() && output.classes.size() <= max_shown) {
    print('\n' + format_table(descent::confusion_table(evaluation.confusion, output.classes)));
  }
  print('\n' + describe_drift(evaluation, model));
}

void check_names(const descent::Expectations& expectations, const std::vector<std::string>& known,
                 std::string_view lack) {
  for (const auto& [name, bounds] : expectations) {
    if (bounds.baseline) {
      throw descent::InputError(
          fmt::format("expect.{}.baseline: this is for training runs, which record the rows that "
                      "they were judged on; give `min` or `max`",
                      name));
    }
    if (std::ranges::count(known, name) == 0) {
      throw descent::InputError(
          fmt::format("expect.{}: {}; {}", name, lack, descent::suggest(name, known)));
    }
  }
}

class EvaluateCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    given_.declare(arguments);
    given_.declare_threshold(arguments);
    arguments.values("--labels", "FILE", labels_,
                     "The targets of a file, if they lie in one of their own");
    arguments.value("--by", "COLUMN", by_, "Also score the rows of each value of this column");
    arguments.flag("--json", json_, "Print JSON");
    checks_.declare(arguments);
    arguments.examples(
        "  trainer evaluate runs/a test.csv --json\n"
        "  trainer evaluate runs/a test.csv --by region\n"
        "  trainer evaluate runs/a june.csv --set expect.r2.min=0.9");
  }

  int run() override {
    Console console(given_.quiet);
    return checks_.record("evaluate", console, [&] { return evaluate(console); });
  }

 private:
  int evaluate(Console& console) {
    const descent::Model model = given_.load_model();
    const auto expectations =
        from_value<descent::Expectations>(given_.take_section("expect"), "expect");
    std::vector<std::string> known = metric_names(model.encoder().task(), model.loss.form());
    known.insert(known.end(), model.histograms.empty() ? 0 : 1, "drift");
    check_names(expectations, known, "this model has no such metric");

    descent::StreamOptions options = given_.stream_options();
    // The threshold is then what judges it.
    options.allow_drift = options.allow_drift || expectations.contains("drift");
    const Evaluation evaluation = evaluate_table(model, sources(), options, console, {by_});
    descent::Metrics measured = evaluation.metrics;
    if (measured.empty()) {
      check_names(expectations, {"drift"}, "the table has no target column to score");
    }
    if (!evaluation.drift.is_null()) {
      measured.push_back({"drift", drift_of(evaluation).front().value});
    }
    Value result = evaluation_to_value(evaluation, model);
    result.set("expect", check_expectations(expectations, measured));
    json_ ? print(to_pretty_json(result)) : print_evaluation(evaluation, model, by_);
    return checks_.enforce(expectations, measured, console);
  }

  std::vector<descent::TableSource> sources() const {
    const auto files = given_.files();
    auto labels = descent::expand_globs({labels_.begin(), labels_.end()});
    if (!labels.empty() && labels.size() != files.size()) {
      throw descent::InputError(
          fmt::format("--labels names {} files and DATA names {}; give one for each", labels.size(),
                      files.size()));
    }
    labels.resize(files.size());
    std::vector<descent::TableSource> paired;
    paired.reserve(files.size());
    for (std::size_t file = 0; file < files.size(); ++file) {
      paired.push_back({files[file], labels[file]});
    }
    return paired;
  }

  ModelArguments given_;
  Checks checks_;
  std::vector<std::string> labels_;
  std::string by_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> evaluate_command() { return std::make_unique<EvaluateCommand>(); }

}  // namespace trainer
