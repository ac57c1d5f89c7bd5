#pragma once

#include <bitset>
#include <cstddef>
#include <filesystem>
#include <optional>

namespace descent {

/// The number of cores that this process may use, within its CPU affinity and its container's
/// quota. `neighbours` is the number of processes that share the machine. `sharers` is how many of
/// those, including this one, share its CPU set.
std::size_t usable_cores(std::size_t neighbours = 1, std::size_t sharers = 1);

/// The cores of this process's CPU affinity, by their numbers.
using CoreSet = std::bitset<1024>;
CoreSet allowed_cores();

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
