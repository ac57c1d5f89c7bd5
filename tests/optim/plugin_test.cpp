#include "descent/fit/planner.hpp"
#include "descent/run/checkpoint.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/train/trainer.hpp"
#include "optim/fixtures.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

std::map<std::string_view, Clock> last_clocks;

/// Follows the mean of all gradients so far.
struct MyRule {
  static constexpr std::string_view type = "my_rule";
  double learning_rate = 0.1;
  double weight_decay = 0;

  void declare(Options& options) { declare_rate_and_decay(options, learning_rate, weight_decay); }
  static Reach reach() { return Reach::row; }
  std::vector<SlotSpec> slots() const { return {SlotSpec::scalar("step"), {"total"}}; }
  void update(const Update& update) const {
    last_clocks[type] = update.clock;
    const auto rate = static_cast<float>(update.rate / update.count());
    update.each([=](float& w, float g, float& total) { w -= rate * (total += g); },
                update.slot("total"));
  }
};

struct MyRegularizer {
  static constexpr std::string_view type = "my_regularizer";
  double pull = 0;

  void declare(Options& options) {
    options.add("pull", pull, "Added to the first element.").at_least(0);
  }
  void add_gradient(Targets targets, Clock clock) const {
    last_clocks[type] = clock;
    for (const Target& target : targets) {
      target.gradient[0] += static_cast<float>(pull * target.decay_mult);
    }
  }
};

struct MyConstraint {
  static constexpr std::string_view type = "my_constraint";

  void declare(Options&) {}
  void limit_values(Targets targets, Clock clock) const {
    last_clocks[type] = clock;
    for (const Target& target : targets) {
      target.value[1] = 0.25;
    }
  }
};

struct MySchedule {
  static constexpr std::string_view type = "my_schedule";

  void declare(Options&) {}
  double factor(const SchedulePoint& point) const {
    last_clocks[type] = point.clock;
    return 1 / (1 + static_cast<double>(point.clock.epoch));
  }
};

}  // namespace

TEST_CASE("a user's own rule, regularizer, constraint and schedule work in specs and checkpoints") {
  Rule::registry().add<MyRule>();
  Regularizer::registry().add<MyRegularizer>();
  Constraint::registry().add<MyConstraint>();
  Schedule::registry().add<MySchedule>();
  const Project project(
      "params:\n"
      "- match: 'output.*'\n"
      "  optimizer: {type: my_rule, learning_rate: 0.05}\n"
      "  regularizer: {type: my_regularizer, pull: 0.1}\n"
      "  constraint: my_constraint\n"
      "  schedule: {type: my_schedule, warmup_steps: 2}\n");
  check_mentions(
      error_of([&] { read_config(project / "run.yaml", {"params.0.regularizer.pull=-1"}); }),
      {"at least 0"});
  MemoryLog log;
  const Config config = read_config(project / "run.yaml");
  const NetworkJob plan = plan_run(config, log).first();

  Trainer first(plan);
  while (first.progress().step < 13) {
    first.step();
  }
  save_checkpoint(project / "saved",
                  {to_value(plan.config), "", 0, first.progress(), first.tensors()}, Sync::no);
  const Checkpoint saved = checkpoint_from(load_safetensors(project / "saved"), "saved");
  CHECK(std::ranges::count(saved.tensors, "slots/output.bias/total", &NamedTensor::name) == 1);
  CHECK(to_value(from_value<RunConfig>(saved.config)) == to_value(plan.config));
  Trainer second(plan);
  second.restore(saved.progress, saved.tensors);

  for (Trainer* trainer : {&first, &second}) {
    while (!trainer->is_finished()) {
      trainer->step();
    }
  }
  CHECK(floats_of(second.variables().back().value) == floats_of(first.variables().back().value));
  CHECK(second.variables().back().value[1] == 0.25);
  REQUIRE(last_clocks.size() == 4);
  for (const auto& [type, clock] : last_clocks) {
    CHECK(clock.epoch == 3);
    CHECK(clock.step == plan.total_steps() - 1);
  }
}

}  // namespace descent::test
