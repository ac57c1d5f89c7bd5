// mpirun -n 2 all_reduce_bench PARAMETERS: prints the median seconds of one step's exchanges.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "descent/distributed/mpi_cluster.hpp"

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: all_reduce_bench PARAMETERS\n";
    return 2;
  }
  descent::MpiCluster cluster;
  std::vector<double> tally(9);
  std::vector<float> gradients(std::stoul(argv[1]));
  std::vector<std::chrono::duration<double>> times(101);
  for (auto& time : times) {
    // As after a backward pass, each rank's gradients lie in its own core's cache.
    std::ranges::fill(gradients, 1.0F);
    const auto start = std::chrono::steady_clock::now();
    cluster.sum(tally);
    cluster.sum(gradients);
    time = std::chrono::steady_clock::now() - start;
  }
  std::ranges::sort(times);
  if (cluster.rank() == 0) {
    std::cout << times[times.size() / 2].count() << '\n';
  }
  cluster.conclude({});
}
