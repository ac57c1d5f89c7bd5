#include "descent/formats/safetensors.hpp"
#include "support/project.hpp"

namespace descent::test {

TEST_CASE("options in every layer's map give the bits of the same options on the model") {
  const Project project;
  const std::string options = "activation: tanh, dropout: 0.2, batch_norm: true";
  project.train("shared", {"model={hidden: [8, 8], residual: true, " + options + "}"});
  project.train("own", {"model={layer_norm: false, dropout: 0.9, hidden: [{width: 8, " + options +
                        "}, {width: 8, residual: true, " + options + "}]}"});
  CHECK(project.curve("own", "validation_loss") == project.curve("shared", "validation_loss"));
}

TEST_CASE("layers and batches that cannot work are refused by name") {
  const Project project;
  const auto error_for = [&](const Arguments& settings) {
    return project.attempt("out", settings).err;
  };
  check_mentions(error_for({"model.hidden=[8, {width: 4, residual: true}]"}), {"of its width"});
  check_mentions(error_for({"model.hidden=[{dropout: 0.1}]"}), {"model.hidden.0", "width"});
  check_mentions(error_for({"model.batch_norm=true", "train={batch_size: 5, workers: 3}"}),
                 {"train.batch_size", "two rows"});
}

TEST_CASE("running statistics fit the weights that are validated, also if those are an average") {
  const Project project("model: {batch_norm: true}");
  for (const std::string rule : {"{type: schedule_free_adamw, learning_rate: 0.02}", "lbfgs"}) {
    const Value summary = project.train("out", {"optimizer=" + rule, "--overwrite"});
    CHECK(summary.at("metrics").at("validation_accuracy").number() > 0.95);
  }
  project.train("frozen", {"params=[{match: 'batch_norm*', frozen: true}]"});
  const TensorFile frozen = load_safetensors(project / "frozen/model.safetensors");
  CHECK((*frozen.find("batch_norm1.running_var"))[0] == 1);
}

TEST_CASE("a batch of all rows is one step, and the default of lbfgs") {
  const Project project("train: {batch_size: null, epochs: 3}");
  CHECK(project.train("all", {"train.batch_size=all"}).at("steps") == 3);
  project.train("many", {"train.batch_size=100000"});
  CHECK(project.curve("all", "train_loss") == project.curve("many", "train_loss"));
  CHECK(project.train("lbfgs", {"optimizer=lbfgs"}).at("steps") == 3);
}

}  // namespace descent::test
