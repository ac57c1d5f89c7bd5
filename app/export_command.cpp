#include "command.hpp"
#include "console.hpp"
#include "descent/core/error.hpp"
#include "descent/formats/files.hpp"
#include "descent/model/model_file.hpp"
#include "descent/model/onnx_export.hpp"
#include "descent/run/protected_files.hpp"
#include "exit_status.hpp"

namespace trainer {
namespace {

class ExportCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.value("MODEL", "", model_,
                    "A model file, a run folder, or a sweep folder for its best trial");
    arguments.value("--onnx", "FILE", onnx_, "Where the graph goes; - is standard output");
    arguments.flag("--matrix", matrix_,
                   "Take one matrix of floats and give one, for a model of numbers");
    arguments.examples("  trainer export runs/a --onnx model.onnx");
  }

  int run() override {
    if (onnx_.empty()) {
      throw descent::InputError(
          "say where the graph goes, as in --onnx model.onnx (see trainer export --help)");
    }
    Console console(false);
    const descent::Model model = descent::load_model(model_);
    descent::protect_runs(onnx_, model_);
    descent::refuse_other_extension(onnx_, {".onnx"});
    const std::string bytes = descent::export_onnx(
        model, console, matrix_ ? descent::OnnxPorts::matrix : descent::OnnxPorts::columns);
    onnx_ == "-" ? print(bytes) : descent::write_file(onnx_, bytes);
    return exit_status::done;
  }

 private:
  std::string model_;
  std::string onnx_;
  bool matrix_ = false;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace trainer
