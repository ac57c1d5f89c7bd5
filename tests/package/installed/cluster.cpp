#include "descent/distributed/mpi_cluster.hpp"

// Only linked: the tests of descent::mpi run it.
int main() {
  descent::MpiCluster cluster;
  return cluster.make_updater() ? 0 : 1;
}
