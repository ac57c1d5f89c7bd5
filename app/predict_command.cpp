#include <optional>

#include "console.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/table_prediction.hpp"
#include "exit_status.hpp"
#include "model_arguments.hpp"

namespace trainer {
namespace {

class PredictCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    given_.declare(arguments);
    arguments.value("--out", "FILE", out_, "Where the CSV goes (default: standard output)");
    arguments.values("--keep", "COLUMN", keep_,
                     "Copy a column of DATA, such as an ID, into the output");
    arguments.flag("--raw", raw_, "Put no apostrophe before text that a spreadsheet would run");
    arguments.examples(
        "  trainer predict runs/a new.csv --keep id --out predictions.csv\n"
        "  zcat huge.csv.gz | trainer predict model.safetensors - | head");
  }

  int run() override {
    Console console(given_.quiet);
    const descent::Model model = descent::load_model(given_.model);
    descent::StreamOptions options = given_.stream_options();
    options.carry = keep_;
    given_.check_output(out_.empty() ? "-" : out_);
    std::vector<descent::TableSource> sources;
    for (const std::filesystem::path& path : given_.files()) {
      sources.push_back({path});
    }

    std::optional<descent::AtomicFile> file;
    if (!out_.empty() && out_ != "-") {
      file.emplace(out_);
    }
    const auto write = [&](std::string_view text) { file ? file->write(text) : print(text); };
    predict_table(model, sources, options,
                  raw_ ? descent::Formulas::keep : descent::Formulas::defuse, write, console);
    if (file) {
      file->commit();
    }
    return exit_status::done;
  }

 private:
  ModelArguments given_;
  std::string out_;
  std::vector<std::string> keep_;
  bool raw_ = false;
};

}  // namespace

std::unique_ptr<Command> predict_command() { return std::make_unique<PredictCommand>(); }

}  // namespace trainer
