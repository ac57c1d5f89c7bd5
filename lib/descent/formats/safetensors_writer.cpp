#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/checksum.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/formats/safetensors.hpp"
#include "descent/formats/safetensors_layout.hpp"

namespace descent {
namespace {

Value metadata_with_blank_checksum(const TensorFile& file) {
  Value metadata = Value::map();
  metadata.set(safetensors::checksum_key,
               fmt::format("{}{}", safetensors::checksum_prefix, safetensors::blank_digits));
  for (const auto& [key, text] : file.metadata) {
    if (key != safetensors::checksum_key) {
      metadata.set(key, text);
    }
  }
  return metadata;
}

/// All that comes before the data, padded so that the data is aligned.
std::string head_of(const TensorFile& file) {
  Value header = Value::map();
  header.set(safetensors::metadata_key, metadata_with_blank_checksum(file));
  std::size_t offset = 0;
  std::unordered_set<std::string_view> names{safetensors::metadata_key};
  for (const auto& [name, tensor] : file.tensors) {
    if (!names.insert(name).second) {
      throw InputError(fmt::format("cannot save a tensor as {}: the name is taken", quote(name)));
    }
    const std::size_t end = offset + tensor.values().size_bytes();
    header.entries().push_back({name, Value::map({{"dtype", "F32"},
                                                  {"shape", Value::list_of(tensor.shape())},
                                                  {"data_offsets", Value::list({offset, end})}})});
    offset = end;
  }
  std::string json = to_json(header);
  json.resize((json.size() + 7) / 8 * 8, ' ');
  const auto length =
      std::bit_cast<std::array<char, safetensors::length_bytes>>(std::uint64_t{json.size()});
  return std::string(length.begin(), length.end()) + json;
}

Tensor in_row_major(const Tensor& tensor) {
  if (tensor.layout() == Layout::row_major) {
    return tensor;
  }
  Tensor copy = Tensor::zeros(tensor.shape());
  copy.assign(tensor);
  return copy;
}

template <class Write>
void write_pieces(const TensorFile& file, const Write& write) {
  std::string head = head_of(file);
  std::vector<Tensor> stored;
  std::vector<std::string_view> pieces{head};
  for (const NamedTensor& named : file.tensors) {
    const auto values = stored.emplace_back(in_row_major(named.tensor)).values();
    pieces.emplace_back(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }
  const std::string digits = checksum_of(pieces);
  digits.copy(&head[safetensors::length_bytes + safetensors::opening.size()], digits.size());

  std::ranges::for_each(pieces, write);
}

}  // namespace

void save_safetensors(const std::filesystem::path& path, const TensorFile& file, Sync sync) {
  AtomicFile out(path);
  write_pieces(file, [&](std::string_view piece) { out.write(piece); });
  out.commit(sync);
}

std::string safetensors_bytes(const TensorFile& file) {
  std::string bytes;
  write_pieces(file, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

}  // namespace descent
