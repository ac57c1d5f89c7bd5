#pragma once

#include "command.hpp"
#include "descent/io/table_source.hpp"
#include "descent/model/model.hpp"
#include "descent/table/stream_options.hpp"

namespace trainer {

/// The arguments of every command that takes a model to a table.
struct ModelArguments {
  std::string model;
  std::vector<std::string> data;
  std::vector<std::string> overrides;
  bool allow_drift = false;
  bool quiet = false;
  std::string threshold;

  void declare(Arguments& arguments);
  void declare_threshold(Arguments& arguments);
  descent::Model load_model() const;
  /// With globs expanded.
  std::vector<std::filesystem::path> files() const;
  /// Throws InputError if the output is the model or a table, or belongs to the model's run.
  void check_output(const std::filesystem::path& output) const;
  descent::StreamOptions stream_options() const;
  /// Takes the section of this name out of `overrides`. Null if they do not set it.
  descent::Value take_section(const std::string& name);
};

/// Throws InputError unless the flag's text is a number.
double number_in(const std::string& flag, const std::string& text);

}  // namespace trainer
