#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace descent {

/// The cores that this process may use, within its CPU affinity and its container's quota.
/// `neighbours` processes share the machine, and a launcher may or may not have bound each to cores
/// of its own.
std::size_t usable_cores(std::size_t neighbours = 1);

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
