#pragma once

#include <filesystem>

namespace descent {

/// For a command that reads a model, a run or a sweep. Throws InputError if its output would
/// replace that, or what its run or any other wrote (pages aside), or the data that its run read.
void protect_runs(const std::filesystem::path& output,
                  const std::filesystem::path& model_or_folder);

/// The same for the run in whose folder the output would lie, if there is one.
void protect_run_at(const std::filesystem::path& output);

}  // namespace descent
