#pragma once

#include <filesystem>

#include "descent/formats/safetensors.hpp"
#include "descent/train/progress.hpp"

namespace descent {

inline constexpr std::string_view checkpoint_format = "descent.checkpoint";

/// All that it takes to continue a run.
struct Checkpoint {
  /// Every setting, resolved.
  Value config;
  /// Of the table.
  std::string fingerprint;
  /// The run's length at its first start, which its schedules keep to.
  std::int64_t schedule_steps = 0;
  Progress progress;
  std::vector<NamedTensor> tensors;
};

void save_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint, Sync sync);

/// Throws InputError unless the file is a whole checkpoint. `name` is for messages.
Checkpoint checkpoint_from(const TensorFile& file, const std::string& name);

}  // namespace descent
