#pragma once

#include <filesystem>

#include "descent/core/error.hpp"
#include "descent/fit/observer.hpp"
#include "descent/settings/config.hpp"
#include "descent/settings/read_config.hpp"
#include "descent/table/table.hpp"

// Training for C++ programs.
namespace descent {

/// Thrown when no threshold meets the goal of the config's `decision` section. The trained model is
/// otherwise sound, and `model()` returns it.
class UnreachedDecision : public InputError {
 public:
  UnreachedDecision(const std::string& message, Model model)
      : InputError(message), model_(std::make_shared<const Model>(std::move(model))) {}

  const Model& model() const { return *model_; }

 private:
  std::shared_ptr<const Model> model_;
};

/// Reads the files that the config's `data` section names.
Table load_table(const Config& config, Log& log);

/// Trains a model in memory. The result is the same, bit for bit, as that of `trainer --config`.
/// The only file that it touches is `model.init_from`.
///
/// Throws InputError if the settings do not fit the table, NonFiniteError if training diverges, and
/// Error if the observer stops training before there is a model.
Model fit(const Table& table, const Config& config, Observer& observer);
Model fit(const Table& table, const Config& config);

}  // namespace descent
