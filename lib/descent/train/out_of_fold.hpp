#pragma once

#include <deque>

#include "descent/formats/files.hpp"
#include "descent/model/inference.hpp"
#include "descent/model/metrics.hpp"
#include "descent/train/plan.hpp"

namespace descent {

/// Predicts each row with the one member of an ensemble that did not train on it. The data and the
/// team must outlive it.
class OutOfFold {
 public:
  OutOfFold(const Model& ensemble, const Dataset& data, Team& team = Team::solo());

  /// The member of that fold alone.
  Inference& of_fold(std::size_t fold) { return inferences_[fold]; }

  /// Over all rows together, as `validation_*`.
  Metrics metrics();

  /// A line for each row, in the table's order: `row` (from 1), `fold`, the targets, and the
  /// columns that `predict` writes.
  void save(const std::filesystem::path& file, Sync sync);

 private:
  /// For neighbours among all the rows.
  std::string lines_of(std::span<const std::uint32_t> rows);

  const Dataset& data_;
  std::deque<Model> members_;
  std::deque<Inference> inferences_;
};

}  // namespace descent
