#include "descent/core/machine.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

#include "descent/core/text.hpp"

namespace descent {
namespace {

/// The positive number at `position` in the file. "max" and -1 mean that there is no limit.
std::optional<double> limit_in(const std::filesystem::path& file, int position = 0) {
  std::ifstream words(file);
  double number = 0;
  for (int i = 0; i <= position; ++i) {
    words >> number;
  }
  return words && number > 0 ? std::optional(number) : std::nullopt;
}

std::optional<double> share_of(std::optional<double> quota, std::optional<double> period) {
  return quota && period ? std::optional(*quota / *period) : std::nullopt;
}

void tighten(std::optional<double>& limit, std::optional<double> other) {
  if (other && (!limit || *other < *limit)) {
    limit = other;
  }
}

void tighten_by_group(GroupLimits& limits, const std::filesystem::path& group) {
  tighten(limits.cores, share_of(limit_in(group / "cpu.max"), limit_in(group / "cpu.max", 1)));
  tighten(limits.cores,
          share_of(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us")));
  tighten(limits.bytes, limit_in(group / "memory.max"));
  tighten(limits.bytes, limit_in(group / "memory.limit_in_bytes"));
}

}  // namespace

CoreSet allowed_cores() {
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    return std::bit_cast<CoreSet>(allowed);
  }
#endif
  const std::size_t all =
      std::min<std::size_t>(std::thread::hardware_concurrency(), CoreSet().size());
  return ~CoreSet() >> (CoreSet().size() - all);
}

GroupLimits group_limits(const std::filesystem::path& mount,
                         const std::filesystem::path& membership) {
  GroupLimits limits;
  std::ifstream lines(membership);
  for (std::string line; std::getline(lines, line);) {
    const auto fields = split(line, ':');  // id:controllers:path
    if (fields.size() < 3) {
      continue;
    }
    std::filesystem::path group = mount / fields[1];
    tighten_by_group(limits, group);
    for (const auto& name : std::filesystem::path(fields[2]).relative_path()) {
      group /= name;
      tighten_by_group(limits, group);
    }
  }
  return limits;
}

std::size_t usable_cores(std::size_t neighbours, std::size_t sharers) {
  std::size_t cores = std::min<std::size_t>(allowed_cores().count() / sharers,
                                            std::thread::hardware_concurrency() / neighbours);
  if (const auto quota = group_limits().cores) {
    cores = std::min(cores, static_cast<std::size_t>(std::floor(*quota)) / neighbours);
  }
  return std::max<std::size_t>(cores, 1);
}

double usable_memory() {
  double bytes =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY) {
    bytes = std::min(bytes, static_cast<double>(address_space.rlim_cur));
  }
  return std::min(bytes, group_limits().bytes.value_or(bytes));
}

}  // namespace descent
