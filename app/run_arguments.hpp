#pragma once

#include "command.hpp"
#include "console.hpp"
#include "descent/run/run_folder.hpp"
#include "descent/settings/config.hpp"

namespace trainer {

/// The arguments of every command that trains.
struct RunArguments {
  std::string config;
  std::vector<std::string> overrides;
  std::string out;
  bool resume = false;
  bool overwrite = false;
  bool json = false;
  bool quiet = false;

  void declare(Arguments& arguments);
  /// Only --config and --set.
  void declare_config(Arguments& arguments);
  /// Throws InputError for arguments that do not go together.
  void check() const;

  descent::Existing existing() const;
  descent::Start start() const;
  /// The config, as the run or sweep that is resumed needs it.
  descent::Config read_config(descent::Start start) const;
  /// `--out`, or else a new folder under runs/.
  std::filesystem::path make_folder() const;
};

/// Tells of each missed threshold, and returns the exit status.
int enforce(const descent::Expectations& expectations, const descent::Metrics& metrics,
            Console& console);

}  // namespace trainer
