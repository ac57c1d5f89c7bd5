#include "descent/core/machine.hpp"

#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {

TEST_CASE("the tightest limit on the way to a version 2 group counts") {
  const Scratch mount;
  mount.write("a/cpu.max", "150000 100000\n");
  mount.write("a/memory.max", "max\n");
  mount.write("a/b/cpu.max", "max 100000\n");
  mount.write("a/b/memory.max", "4096\n");
  mount.write("other/memory.max", "1\n");
  const GroupLimits limits = group_limits(mount.path(), mount.write("groups", "0::/a/b\n"));
  CHECK(limits.cores == 1.5);
  CHECK(limits.bytes == 4096);
}

TEST_CASE("processes that share a CPU set share out its cores") {
  const std::size_t cores = allowed_cores().count();
  CHECK(usable_cores(1, cores) == 1);
  CHECK(usable_cores(1, 2) <= std::max<std::size_t>(1, cores / 2));
}

TEST_CASE("version 1 keeps each controller in its own tree") {
  const Scratch mount;
  mount.write("cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
  mount.write("cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  mount.write("memory/memory.limit_in_bytes", "8192\n");
  const auto groups = mount.write("groups", "4:memory:/job\n2:cpu,cpuacct:/job\n");
  CHECK(group_limits(mount.path(), groups).cores == 2);
  CHECK(group_limits(mount.path(), groups).bytes == 8192);
  CHECK_FALSE(group_limits(mount.path(), mount / "absent").cores.has_value());
}

}  // namespace descent::test
