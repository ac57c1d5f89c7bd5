#include <atomic>
#include <cmath>
#include <cstdlib>

#include "descent/c_api.h"
#include "descent/fit/planner.hpp"
#include "descent/report/run_reporter.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/train/trainer.hpp"
#include "support/project.hpp"

namespace {
std::atomic<long> allocations = 0;
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || !defined(__GLIBC__)
extern "C" void __sanitizer_malloc_hook(const volatile void*, std::size_t) { ++allocations; }
#else
// Counted below operator new, so that no C library call slips through.
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
}
#endif
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace descent::test {
namespace {

long allocations_in_steady_steps(const std::vector<std::string>& settings) {
  const Project project("train: {batch_size: 16}");
  MemoryLog log;
  const Config config = read_config(project / "run.yaml", settings);
  const long before_plan = allocations;
  const Plan plan = plan_run(config, log);
  REQUIRE(allocations > before_plan);
  Trainer trainer(plan.first());
  trainer.step();
  const long before = allocations;
  for (int step = 0; step < 5; ++step) {
    trainer.step();
  }
  return allocations - before;
}

}  // namespace

TEST_CASE("a step allocates nothing, with any rule that evaluates the loss once") {
  for (const std::string& type : Rule::registry().names()) {
    CAPTURE(type);
    CHECK((type == "lbfgs" || allocations_in_steady_steps({"optimizer.type=" + type}) == 0));
  }
}

TEST_CASE("a step allocates nothing, with everything switched on") {
  CHECK(allocations_in_steady_steps(
            {"model={hidden: [300, 200], dropout: 0.1, activation: gelu}",
             "train={workers: 2, threads: 2, accumulate: 2}", "regularizer=group_lasso",
             "constraint=[clip_global_norm, max_norm]", "schedule=one_cycle",
             "momentum_schedule=cosine", "lookahead.period=2", "averaging.decay=0.9"}) == 0);
}

TEST_CASE("a step allocates nothing, with every kind of layer") {
  for (const std::string embedding : {"piecewise_linear", "periodic"}) {
    CHECK(
        allocations_in_steady_steps(
            {"model={hidden: [40, 40], category_embedding: {min_categories: 3}, input_scale: true}",
             "model={layer_norm: true, batch_norm: true, residual: true, learned_slope: true, "
             "heads: 2}",
             "model.number_embedding=" + embedding, "data.normalize=quantile"}) == 0);
  }
}

TEST_CASE("a step allocates nothing, with generated features") {
  CHECK(allocations_in_steady_steps({"data.generate={}", "data.target=flipper_length_mm"}) == 0);
}

TEST_CASE("a warm predictor of the C API allocates nothing, for any numbers and known categories") {
  const Project project;
  project.train("out", {"preset=tabular", "train.epochs=2", "train.folds=2"});
  DescentModel* model = nullptr;
  DescentPredictor* predictor = nullptr;
  REQUIRE(descent_load_file((project / "out").c_str(), &model) == DESCENT_OK);
  REQUIRE(descent_create_predictor(model, &predictor) == DESCENT_OK);
  const std::size_t width = descent_input_count(model);
  std::vector<double> numbers(300 * width, NAN);
  std::vector<const char*> texts(numbers.size());
  std::vector<double> outputs(300 * descent_output_count(model));
  REQUIRE(descent_predict(predictor, 1, numbers.data(), texts.data(), outputs.data(), nullptr) ==
          DESCENT_OK);
  descent_free_model(model);
  // The island, and the bill's length.
  for (std::size_t row = 0; row < 300; ++row) {
    texts[row * width] = row % 2 == 0 ? "Dream" : "Biscoe";
    numbers[row * width + 1] = 35 + 0.07 * static_cast<double>(row);
  }
  const long before = allocations;
  const DescentStatus status =
      descent_predict(predictor, 300, numbers.data(), texts.data(), outputs.data(), nullptr);
  const long made = allocations - before;
  CHECK(status == DESCENT_OK);
  CHECK(made == 0);
  CHECK(outputs.front() != outputs.at(outputs.size() - 3));
  descent_free_predictor(predictor);
}

TEST_CASE("sampling diagnostics allocates nothing, however long the run") {
  const Project project;
  MemoryLog log;
  const Config config = read_config(project / "run.yaml");
  const Plan plan = plan_run(config, log);
  Trainer trainer(plan.first());
  const FitView run{plan, trainer.progress().history, 0, &trainer};
  RunReporter reporter(project.path(), false);
  reporter.on_start(run);
  const long before = allocations;
  for (std::int64_t step = 0; step < 20'000; ++step) {
    reporter.on_step(run, {.step = step});
  }
  const long made = allocations - before;
  CHECK(made == 0);
}

}  // namespace descent::test
