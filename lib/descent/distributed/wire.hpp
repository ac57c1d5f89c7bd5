#pragma once

#include <mpi.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "descent/distributed/mpi_cluster.hpp"

namespace descent {

/// The calls to MPI, on a communicator of our own so that they never mix with the caller's.
/// MPI's default handler ends the whole job on an error, so no call returns one.
class MpiCluster::Wire {
 public:
  Wire() {
    int is_started = 0;
    MPI_Initialized(&is_started);
    owns_mpi_ = is_started == 0;
    if (owns_mpi_) {
      int provided = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    }
    MPI_Comm_dup(MPI_COMM_WORLD, &world_);
  }

  ~Wire() {
    MPI_Comm_free(&world_);
    if (owns_mpi_) {
      MPI_Finalize();
    }
  }

  Wire(const Wire&) = delete;
  Wire& operator=(const Wire&) = delete;

  std::size_t rank() const { return ask(MPI_Comm_rank, world_); }
  std::size_t size() const { return ask(MPI_Comm_size, world_); }

  /// What each rank on this one's machine passes.
  template <class Bits>
  std::vector<Bits> gather_on_machine(const Bits& own) const {
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(world_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    std::vector<Bits> all(ask(MPI_Comm_size, machine));
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, machine);
    MPI_Comm_free(&machine);
    return all;
  }

  void sum(std::span<float> numbers) const { reduce(numbers, MPI_FLOAT, MPI_SUM); }
  void sum(std::span<double> numbers) const { reduce(numbers, MPI_DOUBLE, MPI_SUM); }
  void largest(std::span<std::int64_t> numbers) const { reduce(numbers, MPI_INT64_T, MPI_MAX); }

  std::string broadcast(std::string bytes, std::size_t root) const {
    std::uint64_t length = bytes.size();
    MPI_Bcast(&length, 1, MPI_UINT64_T, static_cast<int>(root), world_);
    bytes.resize(length);
    for (std::size_t first = 0; first < length; first += max_per_call) {
      MPI_Bcast(&bytes[first], count_from(first, length), MPI_CHAR, static_cast<int>(root), world_);
    }
    return bytes;
  }

 private:
  /// MPI counts in an int, and needs buffers as large as a message.
  static constexpr std::size_t max_per_call = std::size_t{1} << 24U;

  static int count_from(std::size_t first, std::size_t size) {
    return static_cast<int>(std::min(max_per_call, size - first));
  }

  static std::size_t ask(int (*question)(MPI_Comm, int*), MPI_Comm group) {
    int answer = 0;
    question(group, &answer);
    return static_cast<std::size_t>(answer);
  }

  template <class Number>
  void reduce(std::span<Number> numbers, MPI_Datatype type, MPI_Op operation) const {
    for (std::size_t first = 0; first < numbers.size(); first += max_per_call) {
      MPI_Allreduce(MPI_IN_PLACE, &numbers[first], count_from(first, numbers.size()), type,
                    operation, world_);
    }
  }

  bool owns_mpi_ = false;
  MPI_Comm world_ = MPI_COMM_NULL;
};

}  // namespace descent
