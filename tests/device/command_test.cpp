#include "device/simulated_gpu.hpp"
#include "support/project.hpp"
#include "support/reference.hpp"

namespace descent::test {

TEST_CASE("training on the machine's GPU, if it has one, agrees with the peers to 1e-4") {
  for (const std::string& name : has_real_gpu() ? reference_cases() : std::vector<std::string>()) {
    // That case has two workers, which a GPU refuses.
    if (name != "batch_norm_16_2") {
      check_reference_case(name, {"train.device=cuda"});
    }
  }
}

TEST_CASE("asking for a GPU that is absent is status 2 with the reason, and writes nothing") {
  const Project project("train: {device: cuda}");
  for (const std::string command : {"--config run.yaml --out out", "--config run.yaml --dry-run",
                                    "find-rate --config run.yaml"}) {
    check_mentions(
        output_of(project, "CUDA_VISIBLE_DEVICES= trainer " + command + " 2>&1 || echo status $?"),
        {"run.yaml:2", "train.device", "set this to cpu", "status 2"});
  }
  CHECK_FALSE(std::filesystem::exists(project / "out"));
}

TEST_CASE("asking for 'gpu' names cuda") {
  check_mentions(Project().attempt("out", {"train.device=gpu"}).err, {"choose from: cpu, cuda"});
}

TEST_CASE("a GPU with several workers, or for one member alone, is refused") {
  const Project project;
  const Finished workers = project.attempt("out", {"train={device: cuda, workers: 2}"});
  CHECK(workers.status == 2);
  check_mentions(workers.err, {"train.workers", "GPU"});
  const Finished member =
      project.attempt("out", {"ensemble.members=[{}, {train: {device: cuda}}]"});
  CHECK(member.status == 2);
  check_mentions(member.err, {"train.device"});
}

TEST_CASE("a run from a GPU is reported on, and resumed, without one") {
  const Project project;
  project.train("out", {has_real_gpu() ? "train.device=cuda" : "train.device=cpu"});
  output_of(project,
            "export CUDA_VISIBLE_DEVICES=; sed -i 's/device: cpu/device: cuda/' out/config.yaml && "
            "trainer predict out penguins.csv && trainer report out --importance && "
            "trainer --config out/config.yaml --out out --resume --set train.device=cpu --set "
            "train.epochs=5");
  CHECK(project.curve("out", "epoch").size() == 5);
}

}  // namespace descent::test
