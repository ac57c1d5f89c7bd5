#pragma once

#include <string>
#include <string_view>

#include "descent/io/read_options.hpp"

namespace descent {

// The keys that were set in training hold for later files, unless `options` set them anew or a file
// shows that it is laid out otherwise.

/// The options for delimited text that starts with these lines.
ReadOptions options_for(std::string_view start, ReadOptions options, const Expected& expected);

/// For TrainingLayout::skipped.
std::string checksum_of_skipped(std::string_view start, const ReadOptions& options);

}  // namespace descent
