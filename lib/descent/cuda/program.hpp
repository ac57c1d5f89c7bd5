#pragma once

#include <functional>
#include <variant>
#include <vector>

#include "descent/core/recording.hpp"
#include "descent/cuda/large_products.hpp"
#include "descent/cuda/launch.hpp"

namespace descent::cuda {

/// The launches that carry out a recording, with any values of its arguments. From its second run
/// on, it is replayed as one CUDA graph.
class Program {
 public:
  using EntryOf = std::function<CUdeviceptr(const OperationKind&)>;

  /// Recordings with equal keys have the same program.
  static void write_key(const Recording& recording, std::string& key);

  /// Each run finds the recording's arguments on the GPU at `arguments`.
  Program(const Recording& recording, CUdeviceptr arguments, const EntryOf& entry_of);

  bool has_large_products() const;
  /// `products` may be null unless it has large ones.
  void run(const Gpu& gpu, CUstream stream, const LargeProducts* products);

 private:
  struct Kernel {
    Launch launch{};
    std::size_t chains = 0;
    std::size_t operations = 0;
    std::size_t blocks = 0;
  };

  void start_small_kernels_sooner();
  void launch_each(const Gpu& gpu, CUstream stream, const LargeProducts* products);
  void capture(const Gpu& gpu, CUstream stream, const LargeProducts* products);

  std::vector<std::variant<Kernel, kernels::MultiplyLarge>> launches_;
  bool has_run_ = false;
  std::shared_ptr<CUgraphExec_st> graph_;
};

}  // namespace descent::cuda
