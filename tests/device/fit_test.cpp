#include <fmt/format.h>

#include "descent/fit/planner.hpp"
#include "descent/formats/safetensors.hpp"
#include "descent/report/run_reporter.hpp"
#include "descent/run/run.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/train/devices.hpp"
#include "descent/train/rate_finder.hpp"
#include "device/agreement.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

/// Has `train.device: cuda` mean this device, until the end of the scope.
class GpuInUse {
 public:
  explicit GpuInUse(const Device& gpu)
      : saved_(std::exchange(gpu_opener(), [gpu] { return gpu; })) {}
  ~GpuInUse() { gpu_opener() = saved_; }
  GpuInUse(const GpuInUse&) = delete;
  GpuInUse& operator=(const GpuInUse&) = delete;

 private:
  std::function<Device()> saved_;
};

Plan plan_on(const Project& project, const std::string& device) {
  MemoryLog log;
  return plan_run(read_config(project / "run.yaml", {"train.device=" + device}), log);
}

Summary run_on(const Project& project, const std::string& out, const std::string& device,
               Observer&& observer = {}) {
  const auto reporter = [](const std::filesystem::path& folder) {
    return std::make_unique<RunReporter>(folder, false);
  };
  return run(plan_on(project, device),
             {.folder = project / out,
              .existing = Existing::resume,
              .make_reporter = reporter,
              .sync = Sync::no},
             observer);
}

void check_models_agree(const Project& project, const std::string& out, const std::string& on_cpu,
                        const Device& gpu) {
  const TensorFile expected = load_safetensors(project / on_cpu / "model.safetensors");
  const TensorFile actual = load_safetensors(project / out / "model.safetensors");
  REQUIRE(actual.tensors.size() == expected.tensors.size());
  for (const auto& [name, tensor] : expected.tensors) {
    CAPTURE(name);
    REQUIRE(actual.find(name) != nullptr);
    check_agrees(*actual.find(name), tensor, gpu);
  }
}

/// Adam's usual epsilon would blow up the rounding of gradients that are next to zero.
const std::string all_layers =
    "model: {hidden: [24, 24], activation: gelu, number_embedding: piecewise_linear, layer_norm: "
    "true, batch_norm: true,\n"
    "  category_embedding: {min_categories: 3}, residual: true, learned_slope: true, dropout: 0.1, "
    "heads: 2}\n"
    "optimizer: {epsilon: 0.01}\nschedule: cosine\naveraging: {decay: 0.9}\n";

}  // namespace

TEST_CASE("a run on a GPU gives the CPU's model, curves and diagnostics") {
  for (const std::string& settings :
       {all_layers + "train: {epochs: 9}",
        all_layers + "train: {folds: 3, refit: true}\ncalibration: temperature",
        all_layers + "sam: {rho: 0.05}\ntrain: {accumulate: 2, max_steps: 7}",
        std::string("data: {target: body_mass_g, generate: {}}\noptimizer: {epsilon: 0.01}\n"
                    "model: {activation: tanh, monotone: {flipper_length_mm: increasing}}"),
        std::string(
            "data: {target: body_mass_g, test: 0.1}\nmodel: {extrapolate: true, activation: tanh}\n"
            "optimizer: {epsilon: 0.01}\nensemble: {selection: mean, members: [{}, {model: "
            "{number_embedding: periodic}}]}")}) {
    CAPTURE(settings);
    for (const Device& gpu : test_gpus()) {
      const Project project(settings);
      const GpuInUse use(gpu);
      const Summary expected = run_on(project, "cpu", "cpu");
      const Summary actual = run_on(project, "gpu", "cuda");
      CHECK(project.summary("gpu").at("kernel").text() == gpu.name());
      CHECK(actual.steps == expected.steps);
      check_models_agree(project, "gpu", "cpu", gpu);
      for (const char* metric : {"train_loss", "validation_loss"}) {
        CHECK(value_of(actual.metrics, metric) ==
              doctest::Approx(value_of(expected.metrics, metric)).epsilon(1e-4));
      }
      if (!gpu.name().starts_with("cuda")) {
        CHECK(project.read("gpu/diagnostics.json").size() > 100);
        CHECK(project.curve("gpu", "train_loss") == project.curve("cpu", "train_loss"));
      }
    }
  }
}

TEST_CASE("a run on a GPU resumes to the same bits, and moves to the CPU and back") {
  for (const Device& gpu : test_gpus()) {
    const Project project(all_layers + "checkpoint: {every_steps: 5, keep: 100}");
    const GpuInUse use(gpu);
    run_on(project, "whole", "cuda");
    for (const std::int64_t step : {5, 20}) {
      const std::string out = fmt::format("from_{}", step);
      project.cut_short("whole", out, step);
      run_on(project, out, "cuda");
      project.check_same_run(out, "whole");
    }
    const auto after = [](std::int64_t steps) {
      return StopWhen([steps](const Progress&) mutable { return steps-- == 0; });
    };
    CHECK(run_on(project, "stopped", "cuda", after(13)).steps == 13);
    run_on(project, "stopped", "cuda");
    project.check_same_run("stopped", "whole");

    run_on(project, "moved", "cuda", after(7));
    CHECK(run_on(project, "moved", "cpu", after(12)).steps == 19);
    run_on(project, "moved", "cuda");
    run_on(project, "cpu", "cpu");
    check_models_agree(project, "moved", "cpu", gpu);
  }
}

TEST_CASE("both presets train on a GPU as well as on the CPU, to the same bits each time") {
  for (const Device& gpu : test_gpus()) {
    for (const std::string preset : {"tabular", "tabular_best"}) {
      const Project project;
      project.write(
          "run.yaml",
          "preset: " + preset +
              "\ndata: {train: penguins.csv, target: species}\ntrain: {epochs: 6, folds: 2}");
      const GpuInUse use(gpu);
      CHECK(value_of(run_on(project, "first", "cuda").metrics, "validation_accuracy") > 0.97);
      run_on(project, "second", "cuda");
      CHECK((project.model_bytes("first") == project.model_bytes("second")));
    }
  }
}

TEST_CASE("distillation on a GPU gives the CPU's student") {
  for (const Device& gpu : test_gpus()) {
    const Project project(
        "model: {activation: tanh}\noptimizer: {epsilon: 0.01}\ntrain: {folds: 2}\n"
        "distill: {optimizer: {epsilon: 0.01}, train: {epochs: 1}}");
    const GpuInUse use(gpu);
    CHECK_FALSE(run_on(project, "gpu", "cuda").teacher_metrics.empty());
    run_on(project, "cpu", "cpu");
    check_models_agree(project, "gpu", "cpu", gpu);
  }
}

TEST_CASE("divergence on a GPU ends the run, and no checkpoint holds it") {
  for (const Device& gpu : test_gpus()) {
    const Project project(
        "data: {target: body_mass_g}\noptimizer: {type: sgd, learning_rate: 3}\ncheckpoint: "
        "{every_steps: 3}");
    const GpuInUse use(gpu);
    const Summary expected = run_on(project, "cpu", "cpu");
    const Summary actual = run_on(project, "gpu", "cuda");
    CHECK(actual.status == Status::diverged);
    CHECK(std::abs(actual.steps - expected.steps) <= 1);
    for (const auto& file : std::filesystem::directory_iterator(project / "gpu/checkpoints")) {
      for (const NamedTensor& saved : load_safetensors(file.path()).tensors) {
        CHECK(kernels::all_finite(saved.tensor.values()));
      }
    }
  }
}

TEST_CASE("the rate finder suggests the same on a GPU") {
  for (const Device& gpu : test_gpus()) {
    const Project project;
    const GpuInUse use(gpu);
    CHECK(find_rate(plan_on(project, "cuda").first()).suggested.value() ==
          doctest::Approx(find_rate(plan_on(project, "cpu").first()).suggested.value())
              .scale(0)
              .epsilon(0.2));
  }
}

TEST_CASE("a run that cannot fit on the GPU is refused before it starts") {
  const auto memory = std::make_shared<SimulatedMemory>();
  const GpuInUse use(simulated_gpu(memory));
  memory->free_bytes = 1'000'000;
  check_mentions(error_of([] { plan_on(Project("model: {hidden: [500, 500]}"), "cuda"); }),
                 {"model.hidden", "the simulated GPU has", "free", "dense2.weight"});
}

TEST_CASE("a run that loses the GPU's memory fails with its last checkpoint whole") {
  const auto memory = std::make_shared<SimulatedMemory>();
  const GpuInUse use(simulated_gpu(memory));
  const Project project("checkpoint: {every_steps: 4}");
  int steps = 0;
  StopWhen take_memory([&](const Progress&) {
    memory->free_bytes = ++steps > 10 ? 0 : memory->free_bytes.load();
    return false;
  });
  check_mentions(
      error_of<SystemError>([&] { run_on(project, "out", "cuda", std::move(take_memory)); }),
      {"out of memory"});
  memory->free_bytes = 1'000'000'000;
  run_on(project, "out", "cuda");
  check_mentions(project.read("out/train.log"), {"resuming at step"});
  run_on(project, "whole", "cuda");
  project.check_same_run("out", "whole");
}

}  // namespace descent::test
