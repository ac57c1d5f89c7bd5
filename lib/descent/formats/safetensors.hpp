#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "descent/core/tensor.hpp"
#include "descent/formats/files.hpp"

namespace descent {

/// The content of a file in the safetensors format.
struct TensorFile {
  /// In the order of their data.
  std::vector<NamedTensor> tensors{};
  /// Without the checksum that saving adds.
  std::map<std::string, std::string> metadata{};
  /// Loading sets this if the file had descent's checksum. The checksum then matched.
  bool checksummed = false;
  /// Loading lists here the tensors that it skipped because they hold no floating-point numbers,
  /// each with its dtype.
  std::map<std::string, std::string> skipped{};

  /// Null if there is none.
  const Tensor* find(std::string_view name) const;
};

/// An index for looking up many tensors by name. The list must outlive it.
class TensorIndex {
 public:
  explicit TensorIndex(const std::vector<NamedTensor>& tensors) {
    for (const auto& [name, tensor] : tensors) {
      by_name_.emplace(name, &tensor);
    }
  }

  /// Null if there is none.
  const Tensor* find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }

 private:
  std::map<std::string_view, const Tensor*> by_name_;
};

/// What `save_safetensors` writes.
std::string safetensors_bytes(const TensorFile& file);

/// Saves the file atomically, as F32, with a checksum in the metadata. Equal content gives equal
/// bytes.
void save_safetensors(const std::filesystem::path& path, const TensorFile& file,
                      Sync sync = Sync::yes);

/// F16, BF16, F32 and F64 become float. Throws InputError for a damaged or foreign file.
TensorFile load_safetensors(const std::filesystem::path& path);

/// Like `load_safetensors`, but reads from memory. `name` is used in messages.
TensorFile parse_safetensors(std::string_view bytes, std::string_view name);

}  // namespace descent
