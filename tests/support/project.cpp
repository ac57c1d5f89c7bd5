#include "support/project.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"

namespace descent::test {

Project::Project(const std::string& settings) {
  std::filesystem::copy_file(source_file("datasets/penguins.csv"), *this / "penguins.csv");
  write("base.yaml",
        "data: {train: penguins.csv, target: species}\n"
        "model: {hidden: [16]}\n"
        "optimizer: {learning_rate: 0.01}\n"
        "train: {epochs: 4, batch_size: 32}\n");
  write("run.yaml", "extends: base.yaml\n" + settings);
}

Arguments Project::arguments(const std::string& out, const Arguments& extras) {
  Arguments words{"--config", "run.yaml", "--out", out};
  for (const std::string& extra : extras) {
    words = words + (extra.starts_with('-') ? Arguments{extra} : Arguments{"--set", extra});
  }
  return words;
}

Finished Project::attempt(const std::string& out, const Arguments& extras) const {
  return run_trainer(*this, arguments(out, extras));
}

Value Project::train(const std::string& out, const Arguments& extras) const {
  const Finished finished = attempt(out, extras);
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  return summary(out);
}

std::string Project::checkpoint(const std::string& out, std::int64_t step) {
  return fmt::format("{}/checkpoints/step-{:012}.safetensors", out, step);
}

void Project::cut_short(const std::string& out, const std::string& copy, std::int64_t step) const {
  REQUIRE(std::filesystem::exists(*this / checkpoint(out, step)));
  for (const char* name : {"/config.yaml", "/metrics.csv"}) {
    write(copy + name, read(out + name));
  }
  for (std::int64_t earlier = 0; earlier <= step; ++earlier) {
    if (std::filesystem::exists(*this / checkpoint(out, earlier))) {
      write(checkpoint(copy, earlier), read(checkpoint(out, earlier)));
    }
  }
}

void Project::check_same_run(const std::string& out, const std::string& expected) const {
  CHECK((model_bytes(out) == model_bytes(expected)));
  for (const char* heading : {"epoch", "step", "learning_rate", "train_loss", "validation_loss"}) {
    CHECK(curve(out, heading) == curve(expected, heading));
  }
}

Value Project::summary(const std::string& out) const {
  return parse_json(read(out + "/summary.json"));
}

std::vector<std::string> Project::cells(const std::string& file, const std::string& heading) const {
  const std::vector<std::string> lines = split(trim(read(file)), '\n');
  const std::vector<std::string> headings = split(lines.front(), ',');
  const auto column = std::ranges::find(headings, heading) - headings.begin();
  std::vector<std::string> found;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    found.push_back(split(lines[line], ',').at(column));
  }
  return found;
}

std::vector<double> Project::numbers(const std::string& file, const std::string& heading) const {
  std::vector<double> found;
  for (const std::string& cell : cells(file, heading)) {
    found.push_back(std::stod(cell));
  }
  return found;
}

std::vector<double> Project::curve(const std::string& out, const std::string& heading) const {
  return numbers(out + "/metrics.csv", heading);
}

std::string output_of(const Project& project, const std::string& script) {
  const Finished finished = run_shell(project, "set -eo pipefail; " + script);
  CHECK_MESSAGE(finished.status == 0, finished.err);
  return finished.out;
}

}  // namespace descent::test
