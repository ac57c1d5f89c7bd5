#pragma once

#include "descent/core/value.hpp"
#include "support/checks.hpp"
#include "support/process.hpp"

namespace descent::test {

/// A user's folder with a config, run.yaml, that trains a small model on the penguins.
class Project : public Scratch {
 public:
  /// `settings` is YAML to stack on that.
  explicit Project(const std::string& settings = {});

  /// `trainer --config run.yaml --out OUT --set SETTING... FLAG...`: an extra is a flag if it
  /// begins with a dash.
  static Arguments arguments(const std::string& out, const Arguments& extras = {});
  Finished attempt(const std::string& out, const Arguments& extras = {}) const;
  /// Must succeed; returns the summary.
  Value train(const std::string& out, const Arguments& extras = {}) const;

  static std::string checkpoint(const std::string& out, std::int64_t step);
  /// Copies a run as it was when it had just saved this step. Its curve keeps the later rows, as
  /// after a kill.
  void cut_short(const std::string& out, const std::string& copy, std::int64_t step) const;
  /// The same model, bit for bit, and the same curve.
  void check_same_run(const std::string& out, const std::string& expected) const;

  Value summary(const std::string& out) const;
  std::string model_bytes(const std::string& out) const { return read(out + "/model.safetensors"); }
  /// One column of a CSV file without quotes, below its heading.
  std::vector<std::string> cells(const std::string& file, const std::string& heading) const;
  std::vector<double> numbers(const std::string& file, const std::string& heading) const;
  /// One column of metrics.csv.
  std::vector<double> curve(const std::string& out, const std::string& heading) const;
};

/// What a bash script prints. It must succeed.
std::string output_of(const Project& project, const std::string& script);

}  // namespace descent::test
