#include <fmt/format.h>

#include <cmath>

#include "command.hpp"
#include "console.hpp"
#include "descent/config/yaml.hpp"
#include "descent/formats/envelope.hpp"
#include "descent/formats/json.hpp"
#include "descent/kernels/total.hpp"
#include "descent/model/model_file.hpp"
#include "descent/report/text_table.hpp"
#include "descent/run/checkpoint.hpp"
#include "exit_status.hpp"

namespace trainer {
namespace {

void describe_model(const descent::Model& model, descent::Value& facts) {
  const descent::Encoder& encoder = model.encoder();
  facts.set("task", name_of(encoder.task()));
  facts.set("targets", descent::Value::list_of(encoder.target_names()));
  if (!encoder.classes().empty()) {
    facts.set("classes", descent::Value::list_of(encoder.classes()));
  }
  if (encoder.classes().size() == 2) {
    facts.set("positive", encoder.classes()[encoder.output().positive]);
  }
  if (!model.head.thresholds.empty()) {
    facts.set("thresholds", descent::Value::list_of(model.head.thresholds));
  }
  if (model.head.temperature != 1) {
    facts.set("temperature", model.head.temperature);
  }
  facts.set("inputs", descent::describe_inputs(encoder));
  if (!encoder.monotone().empty()) {
    facts.set("monotone", descent::to_value(encoder.monotone()));
  }
  facts.set("networks", model.networks.size());
  facts.set("model", to_value(model.networks.front().architecture));
  facts.set("loss", to_value(model.loss));
}

void describe_checkpoint(const descent::Checkpoint& checkpoint, descent::Value& facts) {
  const descent::Progress& progress = checkpoint.progress;
  facts.set("step", progress.step);
  facts.set("epochs", progress.epochs_done());
  facts.set("rows_into_next_epoch", progress.rows_done);
  if (!progress.history.empty()) {
    facts.set("metrics", descent::metrics_to_value(progress.history.back().metrics));
  }
  facts.set("data", checkpoint.fingerprint);
  facts.set("config", checkpoint.config);
}

descent::Value facts_of(const descent::TensorFile& file, const std::string& name) {
  const std::string format = format_of(file);
  descent::Value facts = descent::Value::map({{"format", format.empty() ? "safetensors" : format}});
  if (format.empty()) {
    return facts;
  }
  if (format == descent::checkpoint_format) {
    describe_checkpoint(checkpoint_from(file, name), facts);
  } else {
    describe_model(model_from(file, name), facts);
  }
  facts.entries().insert(facts.entries().begin() + 1, {"format_version", version_of(file)});
  return facts;
}

descent::TextTable tensor_table(const descent::TensorFile& file) {
  descent::TextTable table{{"tensor", "shape", "rms"}};
  for (const auto& [name, tensor] : file.tensors) {
    const double mean_square =
        descent::kernels::sum_of_squares(tensor) / static_cast<double>(tensor.size());
    table.rows.push_back({name, descent::format_shape(tensor.shape()),
                          descent::format_metric(std::sqrt(mean_square))});
  }
  for (const auto& [name, type] : file.skipped) {
    table.rows.push_back({name, type, "-"});
  }
  return table;
}

class InspectCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.value("FILE", "", file_,
                    "A model, a checkpoint, any safetensors file, or a run folder");
    arguments.flag("--json", json_, "Print JSON");
    arguments.examples("  trainer inspect runs/a");
  }

  int run() override {
    const std::filesystem::path path = descent::model_path(file_);
    const descent::TensorFile file = descent::load_model_file(file_);
    descent::Value facts = facts_of(file, path.string());
    if (!json_) {
      print(to_yaml(facts) + '\n' + format_table(tensor_table(file)));
      return exit_status::done;
    }
    descent::Value& shapes = facts.set("tensors", descent::Value::map());
    for (const auto& [name, tensor] : file.tensors) {
      shapes.entries().push_back({name, descent::Value::list_of(tensor.shape())});
    }
    print(to_pretty_json(facts));
    return exit_status::done;
  }

 private:
  std::string file_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> inspect_command() { return std::make_unique<InspectCommand>(); }

}  // namespace trainer
