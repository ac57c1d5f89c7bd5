#include "descent/model/model_file.hpp"
#include "descent/model/onnx_export.hpp"
#include "support/project.hpp"

// What the graphs compute is checked with ONNX Runtime, in tests/interop.
namespace descent::test {

TEST_CASE("export gives the same bytes for the same model, wherever they go") {
  const Project project("train: {folds: 2}\nmodel: {number_embedding: piecewise_linear}");
  project.train("out");
  project.write("old.onnx", "an older file");
  const Finished to_file = run_trainer(project, {"export", "out", "--onnx", "old.onnx"});
  CHECK(to_file.status == 0);
  CHECK(to_file.out.empty());
  const std::string bytes = project.read("old.onnx");
  for (const char* name : {"island", "probability_Gentoo", "fold2.output.weight"}) {
    CHECK(contains(bytes, name));
  }
  CHECK((run_trainer(project, {"export", "out/model.safetensors", "--onnx", "-"}).out == bytes));
  MemoryLog log;
  CHECK((export_onnx(load_model(project / "out"), log) == bytes));
}

TEST_CASE("a failed export loses nothing") {
  const Project project;
  project.train("out");
  const std::string model = project.model_bytes("out");
  project.write("kept.onnx", "an older file");
  project.write("cut.safetensors", model.substr(0, model.size() / 2));
  std::filesystem::create_symlink("out/model.safetensors", project / "link.onnx");
  const auto check_failure = [&](const std::string& script, int status, std::string_view cause) {
    const Finished finished = run_shell(project, script);
    CHECK_MESSAGE(finished.status == status, script);
    check_mentions(finished.err, {cause});
  };

  check_failure("trainer export out", 2, "--onnx");
  check_failure("trainer export out --onnx out/model.safetensors", 2, "would be replaced");
  check_failure("trainer export out --onnx link.onnx", 2, "would be replaced");
  check_failure("trainer export cut.safetensors --onnx kept.onnx", 2, "cut.safetensors");
  check_failure("trainer export out --onnx absent/a.onnx", 1, "cannot write absent/a.onnx");
  check_failure("ulimit -f 1; trainer export out --onnx kept.onnx", 1, "cannot write kept.onnx");

  CHECK((project.model_bytes("out") == model));
  CHECK(project.read("kept.onnx") == "an older file");
  CHECK(run_shell(project, "ls kept.onnx*").out == "kept.onnx\n");
}

TEST_CASE("export warns of an output that cannot have its name") {
  const Project project;
  run_shell(project, "sed -i 1s/island/prediction/ penguins.csv");
  project.train("out");
  const Finished finished = run_trainer(project, {"export", "out", "--onnx", "a.onnx"});
  CHECK(finished.status == 0);
  check_mentions(finished.err, {"'prediction'", "'prediction_'"});
}

}  // namespace descent::test
