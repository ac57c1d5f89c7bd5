#include <algorithm>
#include <optional>

#include "console.hpp"
#include "descent/io/arrow/arrow_file.hpp"
#include "descent/model/explain/table_explanation.hpp"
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
    declare_own(arguments, given_);
  }

  int run() override {
    Console console(given_.quiet);
    const descent::Model model = given_.load_model();
    given_.check_output(out_.empty() ? "-" : out_);
    descent::refuse_other_extension(out_, {".csv", ".parquet", ".pq", ".arrow", ".feather"});
    answer(model, sources_of(given_.files()), console);
    return exit_status::done;
  }

 protected:
  using Sources = std::vector<descent::TableSource>;

  static Sources sources_of(const std::vector<std::filesystem::path>& files) {
    Sources sources;
    for (const std::filesystem::path& path : files) {
      sources.push_back({path});
    }
    return sources;
  }

  const ModelArguments& given() const { return given_; }
  const std::string& out() const { return out_; }
  bool keeps_columns() const { return !keep_.empty(); }
  bool writes_csv() const {
    return descent::arrow_kind_of_name(out_) == descent::FileKind::automatic;
  }
  descent::Formulas formulas() const {
    return raw_ ? descent::Formulas::keep : descent::Formulas::defuse;
  }

  /// `produce` is given a function that writes a piece of text.
  template <class Produce>
  void write_csv(const Produce& produce) const {
    if (out_.empty() || out_ == "-") {
      produce(print);
      return;
    }
    descent::AtomicFile file(out_);
    produce([&](std::string_view csv) { file.write(csv); });
    file.commit();
  }

  void write_rows(const descent::Model& model, const Sources& sources,
                  const descent::PredictionOptions& wanted, Console& console) const {
    descent::StreamOptions options = given_.stream_options();
    options.carry = keep_;
    if (!writes_csv()) {
      predict_to_arrow_file(model, sources, options, out_, console, wanted);
      return;
    }
    write_csv([&](const auto& write) {
      predict_table(model, sources, options, formulas(), write, console, wanted);
    });
  }

 private:
  virtual void declare_own(Arguments& arguments, ModelArguments& given) = 0;
  virtual void answer(const descent::Model& model, const Sources& sources, Console& console) = 0;

  ModelArguments given_;
  std::string out_;
  std::vector<std::string> keep_;
  bool raw_ = false;
};

class PredictCommand final : public AnswerCommand {
  void declare_own(Arguments& arguments, ModelArguments& given) override {
    given.declare_threshold(arguments);
    arguments.value("--interval", "SHARE", interval_,
                    "Add bounds that hold this share of true values");
    arguments.value("--layer", "NAME", layer_,
                    "Write a layer's values instead: hidden1, hidden2, ..., or logits");
    arguments.examples(
        "  trainer predict runs/a new.csv --keep id --out predictions.csv\n"
        "  trainer predict runs/prices new.csv --interval 0.9\n"
        "  zcat huge.csv.gz | trainer predict model.safetensors - | head");
  }

  void answer(const descent::Model& model, const Sources& sources, Console& console) override {
    descent::PredictionOptions wanted;
    if (!interval_.empty()) {
      wanted.interval = number_in("--interval", interval_);
    }
    if (!layer_.empty()) {
      wanted.layer = layer_;
    }
    write_rows(model, sources, wanted, console);
  }

  std::string interval_;
  std::string layer_;
};

class ExplainCommand final : public AnswerCommand {
  void declare_own(Arguments& arguments, ModelArguments&) override {
    arguments.value("--output", "NAME", output_,
                    "The class, label or target (default: the positive or predicted class)");
    arguments.value("--background", "FILE", background_,
                    "Real rows to compare with (default: the model's synthetic ones)");
    arguments.flag("--summary", summary_,
                   "Rank the columns by the mean size of their contribution");
    arguments.examples(
        "  trainer explain runs/a new.csv --keep id --out reasons.csv\n"
        "  trainer explain runs/a new.csv --summary --background train.csv");
  }

  void answer(const descent::Model& model, const Sources& sources, Console& console) override {
    if (summary_ && (keeps_columns() || !writes_csv())) {
      throw descent::InputError(
          "--summary writes CSV with a row for each column; use neither --keep nor another format");
    }
    const auto explainer = std::make_shared<const descent::Explainer>(
        model, output_.empty() ? std::nullopt : std::optional(output_), background(model, console));
    if (!summary_) {
      write_rows(model, sources, {.explainer = explainer}, console);
      return;
    }
    descent::CsvWriter csv(formulas());
    csv.text("column");
    csv.text("mean_absolute_contribution");
    csv.end_row();
    for (const auto& [column, size] :
         summarize_contributions(model, sources, given().stream_options(), console, explainer)) {
      csv.text(column);
      csv.number(static_cast<float>(size));
      csv.end_row();
    }
    write_csv([&](const auto& write) { write(csv.take()); });
  }

  std::optional<descent::EditableTable> background(const descent::Model& model,
                                                   Console& console) const {
    if (background_.empty()) {
      return std::nullopt;
    }
    const std::vector<std::filesystem::path> files = descent::expand_globs({background_});
    descent::refuse_to_replace(out().empty() ? "-" : out(), files);
    return read_background(model, sources_of(files), given().stream_options(), console);
  }

  std::string output_;
  std::string background_;
  bool summary_ = false;
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<PredictCommand>(); }
std::unique_ptr<Command> explain_command() { return std::make_unique<ExplainCommand>(); }

}  // namespace trainer
