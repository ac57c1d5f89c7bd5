#pragma once

#include "checks.hpp"
#include "command.hpp"
#include "console.hpp"
#include "descent/optim/cluster.hpp"
#include "descent/run/run_folder.hpp"
#include "descent/settings/config.hpp"
#include "event_stream.hpp"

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
  std::string events;
  Checks checks;

  void declare(Arguments& arguments);
  /// Only --config and --set.
  void declare_config(Arguments& arguments);
  /// Does the work on every rank. The lead's console and events are the user's; its failure ends
  /// the events, and is the test case of this `name`.
  int run(const std::string& name,
          const std::function<int(descent::Cluster&, Console&, EventStream&)>& work);
  /// Whether a result is printed for people.
  bool prints_text() const { return !json && !quiet && events != "-"; }

  /// Throws InputError for arguments that do not go together.
  void check() const;

  descent::Existing existing() const;
  descent::Start start() const;
  /// The config, as the run or sweep that is resumed needs it.
  descent::Config read_config(descent::Start start) const;
  /// `--out`, or else a new folder under runs/.
  std::filesystem::path make_folder() const;
};

}  // namespace trainer
