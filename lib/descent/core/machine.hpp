#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace descent {

/// The cores that this process may use, within its CPU affinity and its container's quota.
std::size_t usable_cores();

/// The bytes that this process may use, within its container's and its own limits.
double usable_memory();

/// The tightest limits on a process's control group (version 1 or 2) and the groups above it.
struct GroupLimits {
  std::optional<double> cores;
  std::optional<double> bytes;
};

GroupLimits group_limits(const std::filesystem::path& mount = "/sys/fs/cgroup",
                         const std::filesystem::path& membership = "/proc/self/cgroup");

}  // namespace descent
