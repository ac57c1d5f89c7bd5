#pragma once

#include <filesystem>

#include "descent/formats/safetensors.hpp"
#include "descent/model/model.hpp"

namespace descent {

inline constexpr std::string_view model_format = "descent.model";
inline constexpr std::string_view model_file_name = "model.safetensors";

/// The name of the tensor that holds the knots and scores of a network's quantile scaling. They are
/// too many for JSON.
inline constexpr std::string_view quantiles_name = "encoder.quantiles";

/// The prefix of the names of one network's tensors, such as `fold1.`. It is empty if the model has
/// only one network.
std::string network_prefix(std::size_t member, std::size_t members);

TensorFile model_to_file(const Model& model);
void save_model(const std::filesystem::path& path, const Model& model, Sync sync = Sync::yes);

/// Returns the model file inside `path` if that is a run folder, and otherwise `path` itself.
std::filesystem::path model_path(const std::filesystem::path& path);

/// For these two, `path` is a model file or a run folder.
TensorFile load_model_file(const std::filesystem::path& path);
Model load_model(const std::filesystem::path& path);

/// Throws InputError unless the file holds a complete model. `name` is used in messages.
Model model_from(const TensorFile& file, const std::string& name);

}  // namespace descent
