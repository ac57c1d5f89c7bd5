#include <algorithm>
#include <optional>

#include "console.hpp"
#include "descent/io/arrow/arrow_file.hpp"
#include "descent/model/table_prediction.hpp"
#include "exit_status.hpp"
#include "model_arguments.hpp"

namespace trainer {
namespace {

/// Writes a row of answers for each row of a table.
class AnswerCommand : public Command {
 public:
  void declare(Arguments& arguments) override {
    given_.declare(arguments);
    arguments.value("--out", "FILE", out_,
                    "A CSV, .parquet or .arrow file (default: CSV on standard output)");
    arguments.values("--keep", "COLUMN", keep_,
                     "Copy a column of DATA, such as an ID, into the output");
    arguments.flag("--raw", raw_, "Put no apostrophe before text that a spreadsheet would run");
    declare_question(arguments, given_);
  }

  int run() override {
    Console console(given_.quiet);
    const descent::Model model = given_.load_model();
    descent::StreamOptions options = given_.stream_options();
    options.carry = keep_;
    given_.check_output(out_.empty() ? "-" : out_);
    descent::refuse_other_extension(out_, {".csv", ".parquet", ".pq", ".arrow", ".feather"});
    std::vector<descent::TableSource> sources;
    for (const std::filesystem::path& path : given_.files()) {
      sources.push_back({path});
    }

    const auto write_csv = [&](const auto& write) {
      predict_table(model, sources, options,
                    raw_ ? descent::Formulas::keep : descent::Formulas::defuse, write, console,
                    question());
    };
    if (out_.empty() || out_ == "-") {
      write_csv(print);
    } else if (descent::arrow_kind_of_name(out_) != descent::FileKind::automatic) {
      predict_to_arrow_file(model, sources, options, out_, console, question());
    } else {
      descent::AtomicFile file(out_);
      write_csv([&](std::string_view csv) { file.write(csv); });
      file.commit();
    }
    return exit_status::done;
  }

 private:
  virtual void declare_question(Arguments& arguments, ModelArguments& given) = 0;
  virtual descent::PredictionOptions question() const = 0;

  ModelArguments given_;
  std::string out_;
  std::vector<std::string> keep_;
  bool raw_ = false;
};

class PredictCommand final : public AnswerCommand {
  void declare_question(Arguments& arguments, ModelArguments& given) override {
    given.declare_threshold(arguments);
    arguments.value("--interval", "SHARE", interval_,
                    "Add bounds that hold this share of true values");
    arguments.examples(
        "  trainer predict runs/a new.csv --keep id --out predictions.csv\n"
        "  trainer predict runs/prices new.csv --interval 0.9\n"
        "  zcat huge.csv.gz | trainer predict model.safetensors - | head");
  }

  descent::PredictionOptions question() const override {
    return {interval_.empty() ? std::nullopt : std::optional(number_in("--interval", interval_))};
  }

  std::string interval_;
};

class ExplainCommand final : public AnswerCommand {
  void declare_question(Arguments& arguments, ModelArguments&) override {
    arguments.value("--output", "NAME", output_,
                    "The class, label or target (default: the positive or predicted class)");
    arguments.examples("  trainer explain runs/a new.csv --keep id --out reasons.csv");
  }

  descent::PredictionOptions question() const override {
    return {.explains = true, .output = output_.empty() ? std::nullopt : std::optional(output_)};
  }

  std::string output_;
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<PredictCommand>(); }
std::unique_ptr<Command> explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace trainer
