#include <fmt/format.h>

#include "console.hpp"
#include "descent/core/error.hpp"
#include "descent/formats/json.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/table_prediction.hpp"
#include "descent/report/metric_tables.hpp"
#include "exit_status.hpp"
#include "model_arguments.hpp"

namespace trainer {
namespace {

descent::Value evaluation_to_value(const descent::Evaluation& evaluation,
                                   const std::vector<std::string>& classes) {
  using descent::Value;
  Value value = descent::metrics_to_value(evaluation.metrics);
  value.set("rows", evaluation.rows);
  if (!evaluation.confusion.empty()) {
    value.set("classes", Value::list_of(classes));
    Value& matrix = value.set("confusion_matrix", Value::list());
    for (const std::vector<std::int64_t>& row : evaluation.confusion) {
      matrix.push_back(Value::list_of(row));
    }
  }
  return value;
}

class EvaluateCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    given_.declare(arguments);
    arguments.values("--labels", "FILE", labels_,
                     "The targets of a file, if they lie in one of their own");
    arguments.flag("--json", json_, "Print JSON");
    arguments.examples("  trainer evaluate runs/a test.csv --json");
  }

  int run() override {
    Console console(given_.quiet);
    const descent::Model model = descent::load_model(given_.model);
    const descent::Evaluation evaluation =
        evaluate_table(model, sources(), given_.stream_options(), console);
    const std::vector<std::string>& classes = model.encoder().classes();
    if (json_) {
      print(to_pretty_json(evaluation_to_value(evaluation, classes)));
      return exit_status::done;
    }
    print(fmt::format("{} rows\n{}", evaluation.rows,
                      format_table(descent::metrics_table(evaluation.metrics))));
    if (constexpr std::size_t max_shown = 30;
        !evaluation.confusion.empty() && classes.size() <= max_shown) {
      print('\n' + format_table(descent::confusion_table(evaluation.confusion, classes)));
    }
    return exit_status::done;
  }

 private:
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
  std::vector<std::string> labels_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> evaluate_command() { return std::make_unique<EvaluateCommand>(); }

}  // namespace trainer
