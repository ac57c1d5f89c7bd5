#pragma once

#include <filesystem>

#include "descent/formats/safetensors.hpp"
#include "descent/model/model.hpp"

namespace descent {

inline constexpr std::string_view model_format = "descent.model";
inline constexpr std::string_view model_file_name = "model.safetensors";

/// The tensor with the knots and scores of a member's quantile scaling, which are too many for
/// JSON.
inline constexpr std::string_view quantiles_name = "encoder.quantiles";

/// What stands before the names of a member's tensors: `fold1.`, or nothing if it is the only one.
std::string network_prefix(std::size_t member, std::size_t members);

TensorFile model_to_file(const Model& model);
void save_model(const std::filesystem::path& path, const Model& model, Sync sync = Sync::yes);

/// The path itself, or for a run folder its model file.
std::filesystem::path model_path(const std::filesystem::path& path);

/// For these two, `path` is a model file or a run folder.
TensorFile load_model_file(const std::filesystem::path& path);
Model load_model(const std::filesystem::path& path);

/// Throws InputError unless the file is a whole model. `name` is for messages.
Model model_from(const TensorFile& file, const std::string& name);

}  // namespace descent
