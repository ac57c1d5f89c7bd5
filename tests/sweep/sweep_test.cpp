#include "descent/sweep/sweep.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "descent/settings/read_config.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

/// Runs the project's sweep into `out`.
std::vector<Trial> trials_of(const Project& project, SweepSettings settings = {}) {
  MemoryLog log;
  Sweep sweep(read_config(project / "run.yaml"), log);
  settings.make_folder = [&] { return project / "out"; };
  REQUIRE(sweep.run(settings));
  return sweep.trials();
}

/// The lead of two ranks, whose partner never reports a result.
class LeadOfTwo final : public Cluster {
 public:
  std::size_t size() const override { return 2; }
};

}  // namespace

TEST_CASE("whole trials rank first, then those pruned later, and the earlier wins a tie") {
  std::vector<Trial> trials;
  const auto add = [&](TrialStatus status, std::int64_t epochs, double loss) {
    trials.push_back(
        {.number = trials.size() + 1,
         .result = {.status = status, .metrics = {{"validation_loss", loss}}, .epochs = epochs}});
  };
  add(TrialStatus::diverged, 9, 0);
  add(TrialStatus::pruned, 1, 0.1);
  add(TrialStatus::pruned, 3, 0.2);
  add(TrialStatus::completed, 9, 0.4);
  add(TrialStatus::completed, 2, 0.3);
  add(TrialStatus::completed, 9, 0.3);
  add(TrialStatus::waiting, 0, 0);
  std::vector<std::size_t> numbers;
  for (const Trial* trial : ranked(trials, "validation_loss")) {
    numbers.push_back(trial->number);
  }
  CHECK(numbers == std::vector<std::size_t>{5, 6, 4, 3, 2, 1});
}

TEST_CASE("a TPE sweep moves towards the better scores") {
  // In one epoch, every rate of this range learns more than a smaller one.
  const Project project(
      "train: {epochs: 1}\nsweep: {method: tpe, trials: 24, parameters: "
      "{optimizer.learning_rate: {uniform: [0, 0.01]}}}");
  const std::vector<Trial> trials = trials_of(project);
  const auto is_high = [](const Trial& trial) { return trial.point[0] > 0.5; };
  CHECK(std::ranges::count_if(std::span(trials).last(12), is_high) >= 9);
}

TEST_CASE("trials that do not fit in memory together take turns") {
  const Project project("sweep: {method: grid, parameters: {seed: {integer: [1, 8]}}}");
  std::set<std::thread::id> threads;
  const auto note_thread = [&](const Trial&, double) {
    threads.insert(std::this_thread::get_id());
  };
  trials_of(project, {.make_folder = {}, .jobs = 4, .memory = 1, .on_result = note_thread});
  CHECK(threads.size() == 1);
}

TEST_CASE("the ranks of one shard share its trials evenly") {
  const Project project("sweep: {method: grid, parameters: {seed: {integer: [1, 8]}}}");
  LeadOfTwo cluster;
  const std::vector<Trial> trials =
      trials_of(project, {.make_folder = {}, .shard = {1, 2}, .cluster = &cluster});
  const auto has_run = [](const Trial& trial) { return trial.result.is_final(); };
  CHECK(std::ranges::count_if(trials, has_run) == 2);
}

}  // namespace descent::test
