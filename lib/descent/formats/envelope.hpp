#pragma once

#include "descent/core/value.hpp"
#include "descent/formats/safetensors.hpp"

namespace descent {

/// How models and checkpoints lie in a safetensors file: the metadata names the `format` and the
/// `format_version`, and holds the rest as JSON under `content`.
struct Envelope {
  std::string_view format;
  /// The one that is written, and the newest that can be read.
  int version;

  TensorFile seal(const Value& content, std::vector<NamedTensor> tensors) const;

  /// The content. Throws InputError for another format, a newer version or a missing checksum.
  Value open(const TensorFile& file, const std::string& name) const;
};

/// Empty for a file that another program wrote.
std::string format_of(const TensorFile& file);
/// 0 if it states none.
int version_of(const TensorFile& file);

}  // namespace descent
