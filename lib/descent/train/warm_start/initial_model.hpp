#pragma once

#include <functional>

#include "descent/formats/safetensors.hpp"
#include "descent/model/model.hpp"
#include "descent/settings/preset.hpp"

namespace descent {

/// What `model.init_from` holds. Copies share it.
struct InitialModel {
  /// Null if the config names none.
  std::shared_ptr<const TensorFile> file{};
  /// Null unless trainer wrote the file as a model.
  std::shared_ptr<const Model> model{};
  /// Why a run that has begun can no longer start from it, and so needs a checkpoint. Mostly empty.
  std::string fault{};

  static InitialModel load(const Config& config);

  /// Reports what `use` finds as problems, or for a run that has begun keeps it as `fault`.
  void try_to_use(Start start, Problems& problems, const std::function<void(Problems&)>& use);

  std::size_t networks() const { return model ? model->networks.size() : 1; }
  /// The network that a config of one network starts from.
  std::size_t network_for(const RunConfig& config) const;
  /// The model, if the run keeps its schema and encoders; else null.
  const Model* kept_by(const ModelOptions& options) const;
  /// The networks of an ensemble may differ. Where the config agrees with the first network, each
  /// keeps its own setting.
  Architecture architecture_for(const RunConfig& config) const;
  /// How many folds its networks were trained on, if it says so; else as many as it has networks.
  std::size_t folds() const;
  /// For each of the config's splits, the fold that all the networks which start it held out, or
  /// `training_part` if there is none.
  std::vector<Part> unseen_folds(const RunConfig& config) const;
  InitialShape shape_for(const ModelOptions& options) const;
};

/// Reports if the initial model's networks cannot be matched with the fit's.
void check_initial_networks(const Config& config, const InitialModel& initial, Problems& problems);

}  // namespace descent
