#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "descent/core/batch.hpp"
#include "descent/features/batcher.hpp"

namespace descent {

/// Fills batches as its batcher does, but keeps each row that it has encoded and copies it from
/// then on. A table is thus encoded once, and not in every epoch. The batcher must outlive it.
class RowCache {
 public:
  /// It expects `rows` different rows. It keeps none if they would take more than `max_bytes`, or
  /// if encoding them is as quick as copying.
  RowCache(const Batcher& batcher, std::size_t rows, double max_bytes);

  /// Allocates nothing.
  void fill(std::span<const std::uint32_t> rows, const Batch& batch, ThreadPool& pool);

 private:
  static constexpr std::uint32_t absent = UINT32_MAX;

  void keep(const Batch& batch);
  void copy_to(std::span<const std::uint32_t> rows, const Batch& batch) const;

  const Batcher* batcher_;
  /// The words of one row: its numbers, codes, targets and weight.
  std::size_t width_;
  /// For each row of the table, its place among the kept ones.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> words_;
};

}  // namespace descent
