#pragma once

#include <string>
#include <vector>

namespace trainer {

struct TrainArguments {
  std::string config;
  std::vector<std::string> overrides;
  std::string out;
  bool overwrite = false;
  bool dry_run = false;
  bool json = false;
  bool quiet = false;
};

/// `trainer --config`. Returns the exit status.
int train_command(const TrainArguments& arguments);

}  // namespace trainer
