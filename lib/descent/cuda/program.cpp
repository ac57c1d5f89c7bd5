#include "descent/cuda/program.hpp"

#include <algorithm>

namespace descent::cuda {
namespace {

template <class Operation>
const Operation* operation_if(const Recording& recording, const Recording::Item& item) {
  return item.kind == &kind_of<Operation>()
             ? reinterpret_cast<const Operation*>(&recording.arguments[item.offset])
             : nullptr;
}

template <class T>
void append_bytes(std::string& key, std::span<const T> values) {
  static_assert(std::has_unique_object_representations_v<T>);
  key.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

Launch::Ready ready_factors(const Recording& recording, const Recording::Item& item,
                            const Recording::Stage& previous) {
  // A product that has terms lists its two factors first.
  const auto* multiply = operation_if<kernels::Multiply>(recording, item);
  if (multiply == nullptr || multiply->product.left.cols == 0) {
    return {};
  }
  const std::span<const Access> factors = recording.accesses_of(item);
  return {!conflicts_with(recording, factors[0], previous),
          !conflicts_with(recording, factors[1], previous)};
}

}  // namespace

void Program::write_key(const Recording& recording, std::string& key) {
  key.clear();
  append_bytes(key, std::span(recording.items));
  append_bytes(key, std::span(recording.accesses));
  for (const Recording::Item& item : recording.items) {
    if (const auto* product = operation_if<kernels::MultiplyLarge>(recording, item)) {
      append_bytes(key, std::span(product, 1));
    }
  }
}

Program::Program(const Recording& recording, CUdeviceptr arguments, const EntryOf& entry_of) {
  Recording::Stage previous;
  for (Recording::Stage& stage : stages_of(recording)) {
    // Blocks start in order, and those of products take longest.
    std::ranges::stable_partition(stage, [&](const Recording::Chain& chain) {
      return operation_if<kernels::Multiply>(recording, recording.items[chain.front()]) != nullptr;
    });
    Kernel kernel;
    for (const Recording::Chain& chain : stage) {
      const Recording::Item& first = recording.items[chain.front()];
      if (const auto* product = operation_if<kernels::MultiplyLarge>(recording, first)) {
        launches_.emplace_back(*product);
        continue;
      }
      if (kernel.chains == Launch::max_chains ||
          kernel.operations + chain.size() > Launch::max_operations) {
        launches_.emplace_back(std::exchange(kernel, {}));
      }
      kernel.blocks += first.grid.blocks;
      kernel.launch.chains.at(kernel.chains++) = {
          static_cast<std::uint32_t>(kernel.blocks), static_cast<std::uint8_t>(kernel.operations),
          static_cast<std::uint8_t>(chain.size()), ready_factors(recording, first, previous)};
      for (const std::size_t place : chain) {
        const Recording::Item& item = recording.items[place];
        kernel.launch.operations.at(kernel.operations++) = {entry_of(*item.kind),
                                                            arguments + item.offset};
      }
    }
    if (kernel.chains > 0) {
      launches_.emplace_back(kernel);
    }
    previous = std::move(stage);
  }
  start_small_kernels_sooner();
}

/// A small kernel ends before the next could get ready, and leaves room for that one to wait in.
void Program::start_small_kernels_sooner() {
  constexpr std::size_t few_blocks = 64;
  for (std::size_t i = 1; i < launches_.size(); ++i) {
    auto* first = std::get_if<Kernel>(&launches_[i - 1]);
    auto* second = std::get_if<Kernel>(&launches_[i]);
    if (first != nullptr && second != nullptr &&
        std::max(first->blocks, second->blocks) <= few_blocks) {
      first->launch.starts_next_at_once = true;
      // Any number of earlier stages may then be unfinished when the second starts.
      for (Launch::Chain& chain : second->launch.chains) {
        chain.ready = {};
      }
    }
  }
}

bool Program::has_large_products() const {
  return std::ranges::any_of(launches_, [](const auto& launch) {
    return std::holds_alternative<kernels::MultiplyLarge>(launch);
  });
}

void Program::launch_each(const Gpu& gpu, CUstream stream, const LargeProducts* products) {
  // A kernel that follows another starts early, fetches its arguments, and then waits for that one.
  CUlaunchAttribute start_early{};
  start_early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  start_early.value.programmaticStreamSerializationAllowed = 1;
  bool follows_kernel = false;
  for (auto& launch : launches_) {
    Kernel* kernel = std::get_if<Kernel>(&launch);
    if (kernel == nullptr) {
      products->launch(std::get<kernels::MultiplyLarge>(launch));
    } else {
      const CUlaunchConfig config{.gridDimX = static_cast<unsigned>(kernel->blocks),
                                  .gridDimY = 1,
                                  .gridDimZ = 1,
                                  .blockDimX = Grid::block_threads,
                                  .blockDimY = 1,
                                  .blockDimZ = 1,
                                  .sharedMemBytes = 0,
                                  .hStream = stream,
                                  .attrs = &start_early,
                                  .numAttrs = follows_kernel && gpu.overlaps_launches ? 1U : 0U};
      void* parameter = &kernel->launch;
      check(DESCENT_DRIVER(cuLaunchKernelEx)(&config, gpu.run_stage, &parameter, nullptr));
    }
    follows_kernel = kernel != nullptr;
  }
}

void Program::capture(const Gpu& gpu, CUstream stream, const LargeProducts* products) {
  check(DESCENT_DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  CUgraph graph = nullptr;
  try {
    launch_each(gpu, stream, products);
  } catch (...) {
    DESCENT_DRIVER(cuStreamEndCapture)(stream, &graph);
    throw;
  }
  check(DESCENT_DRIVER(cuStreamEndCapture)(stream, &graph));
  const std::shared_ptr<CUgraph_st> owner(graph, DESCENT_DRIVER(cuGraphDestroy));
  CUgraphExec executable = nullptr;
  check(DESCENT_DRIVER(cuGraphInstantiateWithFlags)(&executable, graph, 0));
  graph_.reset(executable, DESCENT_DRIVER(cuGraphExecDestroy));
}

void Program::run(const Gpu& gpu, CUstream stream, const LargeProducts* products) {
  if (!std::exchange(has_run_, true) || launches_.size() == 1) {
    launch_each(gpu, stream, products);
    return;
  }
  if (!graph_) {
    capture(gpu, stream, products);
  }
  check(DESCENT_DRIVER(cuGraphLaunch)(graph_.get(), stream));
}

}  // namespace descent::cuda
