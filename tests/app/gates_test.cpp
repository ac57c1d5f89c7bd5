#include "descent/config/yaml.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"
#include "support/project.hpp"

namespace descent::test {
namespace {

std::vector<Value> events_in(const std::string& text) {
  std::vector<Value> events;
  for (const std::string& line : split(trim(text), '\n')) {
    events.push_back(parse_json(line));
  }
  return events;
}

std::string kinds_of(const std::vector<Value>& events) {
  std::vector<std::string> kinds;
  std::ranges::transform(events, std::back_inserter(kinds),
                         [](const Value& one) { return one.at("event").text(); });
  return join(kinds, " ");
}

/// The commands of a GitHub workflow's or a GitLab job's steps.
std::string commands_of(const std::string& name) {
  Problems problems;
  const Value file =
      parse_yaml(read_file(source_file("configs/ci") / name), std::make_shared<Source>(), problems);
  problems.throw_if_any();
  const Value* jobs = file.find("jobs");
  std::string script;
  for (const Value& step :
       (jobs != nullptr ? jobs->at("gate").at("steps") : file.at("model-gate").at("script"))
           .items()) {
    const Value* command = step.is_map() ? step.find("run") : &step;
    script += command != nullptr ? command->text() + '\n' : "";
  }
  return script;
}

}  // namespace

TEST_CASE("a gate allows what is within reach of the baseline, in the metric's own direction") {
  const Project project;
  const Value main = project.train("main").at("metrics");
  const Value checks =
      project
          .train(
              "same",
              {"expect.validation_loss={baseline: main, within: 2%}",
               "expect.validation_accuracy={baseline: main/summary.json, within: 0.01, min: 0.5}"})
          .at("expect");
  CHECK(checks.at("validation_loss").at("baseline") == main.at("validation_loss"));
  CHECK(checks.at("validation_loss").at("max").number() ==
        doctest::Approx(1.02 * main.at("validation_loss").number()));
  CHECK(checks.at("validation_accuracy").at("min").number() ==
        doctest::Approx(main.at("validation_accuracy").number() - 0.01));

  const Finished worse = project.attempt(
      "worse", {"optimizer.learning_rate=1e-5", "expect.validation_loss.baseline=main",
                "expect.train_loss.max=9", "--junit=reports/gate.xml"});
  CHECK(worse.status == 4);
  check_mentions(worse.err, {"the baseline has"});
  check_mentions(project.read("reports/gate.xml"), {R"(tests="3" failures="1" errors="0")",
                                                    R"(name="expect.validation_loss"><failure)"});
}

TEST_CASE("a baseline must have been judged on mostly the same rows") {
  const Project project;
  project.train("main");
  const std::string gate = "expect.validation_loss={baseline: main, within: 9}";
  output_of(
      project,
      "head -n -20 penguins.csv | tac | sed '$d' | cat <(head -1 penguins.csv) - > fewer.csv");
  project.train("fewer", {gate, "data.train=fewer.csv"});
  for (const std::string other : {"data.split_seed=1", "data.ignore=island", "train.folds=3"}) {
    const Finished refused = project.attempt("other", {gate, other});
    CHECK(refused.status == 2);
    check_mentions(refused.err, {"expect.validation_loss.baseline", "mostly other rows"});
    CHECK_FALSE(std::filesystem::exists(project / "other"));
  }
  check_mentions(project.attempt("other", {"expect.validation_loss.baseline=absent"}).err,
                 {"train the baseline first"});
  check_mentions(project.attempt("other", {"expect.test_loss.baseline=main", "data.test=0.1"}).err,
                 {"has no test_loss"});
  check_mentions(project.attempt("other", {"expect.validation_loss.within=2%"}).err,
                 {"needs a `baseline`"});
}

TEST_CASE("a gate compares no two different losses, and no run with itself") {
  const Project project;
  project.train("main");
  check_mentions(project
                     .attempt("other", {"expect.validation_loss.baseline=main",
                                        "loss={type: cross_entropy, label_smoothing: 0.1}"})
                     .err,
                 {"validation_accuracy"});
  project.train("other", {"expect.validation_log_loss={baseline: main, within: 9}",
                          "data.class_weights=balanced"});
  check_mentions(
      run_trainer(project, {"compare", "main", "other", "--metric", "validation_loss"}).err,
      {"different losses"});
  check_mentions(
      project.attempt("main", {"expect.validation_loss.baseline=main", "--overwrite"}).err,
      {"own baseline"});
}

TEST_CASE("a smoke run tries every member, and refuses a threshold that cannot be met") {
  const Project project("ensemble: {members: [{}, {optimizer: {type: sgd, learning_rate: 0.1}}]}");
  check_mentions(project.attempt("out", {"--smoke", "expect.validation_loss.baseline=later"}).out,
                 {"2 members"});
  const Finished diverged = project.attempt(
      "out", {"--smoke", "--junit=smoke.xml", "ensemble.members.1.optimizer.learning_rate=1e38"});
  CHECK(diverged.status == 3);
  check_mentions(project.read("smoke.xml"), {R"(errors="1")", "member 2: training diverged"});
  for (const std::string bound : {"validation_accuracy.min=95", "validation_log_loss.max=-1"}) {
    CHECK(project.attempt("out", {"--smoke", "expect." + bound}).status == 2);
  }
}

TEST_CASE("events follow a run from its start to its end") {
  const Project project("schedule: {warmup_steps: 99}");
  const Value summary = project.train("out", {"--events=out/events.jsonl"});
  const std::vector<Value> events = events_in(project.read("out/events.jsonl"));
  REQUIRE(kinds_of(events) == "warning start epoch epoch epoch epoch end");
  CHECK(events[5].at("validation_loss") == project.curve("out", "validation_loss").back());
  CHECK(events.back().at("metrics") == summary.at("metrics"));
  check_mentions(run_trainer(project, {"--version"}).out, {summary.at("version").text()});
  CHECK(project.attempt("out", {"--events=out/events.jsonl"}).status == 2);
  CHECK(kinds_of(events_in(project.read("out/events.jsonl"))) == kinds_of(events) + " warning end");
  CHECK(kinds_of(events_in(project.attempt("piped", {"--events=-"}).out)) == kinds_of(events));
}

TEST_CASE("an error reaches a script as JSON, as the last event and as a test case") {
  const Project project;
  const Finished finished =
      project.attempt("out", {"optimizer.rat<=1", "--json", "--events=e.jsonl", "--junit=j.xml"});
  CHECK(finished.status == 2);
  for (const Value& failure :
       {parse_json(finished.out), events_in(project.read("e.jsonl")).back()}) {
    CHECK(failure.at("status") == "failed");
    check_mentions(failure.at("message").text(), {"rat<"});
  }
  check_mentions(project.read("j.xml"), {"<error", "rat&lt;"});
  CHECK(parse_json(run_trainer(project, {"evaluate", "absent", "x.csv", "--json"}).out)
            .at("status") == "failed");
  const Finished bare = run_trainer(project, {"--config", "run.yaml", "seed=3", "--json"});
  check_mentions(parse_json(bare.out).at("message").text(), {"--set 'seed=3'"});
}

TEST_CASE("neither the events nor the test cases replace another file") {
  const Project project;
  for (const std::string flag : {"--events=rows.jsonl", "--junit=rows.xml"}) {
    const std::string file = flag.substr(flag.find('=') + 1);
    project.write(file, "{\"x\": 1}\n");
    CHECK(project.attempt("out", {flag}).status == 2);
    CHECK(project.read(file) == "{\"x\": 1}\n");
  }
}

TEST_CASE("of several bases a later one wins, and one that they share lies under both") {
  const Project project;
  project.write("a.yaml", "extends: base.yaml\ntrain: {epochs: 2}\nseed: 1");
  project.write("b.yaml", "extends: base.yaml\nseed: 2");
  project.write("run.yaml", "extends: [a.yaml, b.yaml]");
  const Value config = parse_json(project.attempt("out", {"--dry-run", "--json"}).out).at("config");
  CHECK(config.at("seed") == 2);
  CHECK(config.at("train").at("epochs") == 2);
  project.write("b.yaml", "extends: [base.yaml, run.yaml]");
  check_mentions(project.attempt("out").err, {"loop"});
}

TEST_CASE("the shipped CI jobs pass a harmless change, and fail a harmful one") {
  for (const std::string name : {"github-actions.yml", "gitlab-ci.yml"}) {
    const Project project;
    project.write("job.sh", commands_of(name));
    // The trainer is built already.
    output_of(project,
              "git init -q -b main && git add *.yaml *.csv && "
              "git -c user.name=test -c user.email=test@example.org commit -qm start && "
              "git clone -q . change && mkdir -p change/descent/build && "
              "ln -s $(type -P true) change/descent/bootstrap");
    std::filesystem::create_symlink(trainer_command({}).front(),
                                    project / "change/descent/build/trainer");
    for (const auto& [change, status] :
         {std::pair{"train: {epochs: 8}", 0}, {"train: {epochs: 1}", 4}}) {
      project.write("change/run.yaml", std::string("extends: base.yaml\n") + change);
      const Finished finished = run_shell(project, "cd change && rm -rf runs && bash -e ../job.sh");
      CHECK_MESSAGE(finished.status == status, finished.err);
      check_mentions(project.read("change/reports/gate.xml"), {"expect.validation_loss"});
    }
  }
}

TEST_CASE("in a terminal of 80 columns, a preset shows no member's lines and no table wraps") {
  const Project project("preset: tabular\ndata: {test: 0.1}\ntrain: {folds: 2}");
  const std::string shown =
      output_of(project, "TERM=xterm script -qec \"stty cols 80; '" + trainer_command({}).front() +
                             "' --config run.yaml --out out\" /dev/null");
  CHECK_FALSE(contains(shown, "is done"));
  check_mentions(project.read("out/train.log"), {"is done"});
  const std::size_t table = shown.find("member  ");
  REQUIRE(table != std::string::npos);
  for (const std::string& line : split(shown.substr(table), '\n')) {
    const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
    CHECK_MESSAGE(std::ranges::count_if(trim(line), starts_character) <= 80, line);
  }
}

}  // namespace descent::test
