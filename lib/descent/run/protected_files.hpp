#pragma once

#include <filesystem>
#include <vector>

namespace descent {

/// What a command that reads a model, a run or a sweep must not write over: the file itself, all
/// that its run wrote but the pages, and the data that the run read.
std::vector<std::filesystem::path> protected_files(const std::filesystem::path& model_or_folder);

}  // namespace descent
