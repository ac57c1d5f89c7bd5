#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "descent/core/error.hpp"
#include "descent/core/half.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/checksum.hpp"
#include "descent/formats/files.hpp"
#include "descent/formats/json.hpp"
#include "descent/formats/safetensors.hpp"
#include "descent/formats/safetensors_layout.hpp"

namespace descent {
namespace {

template <class Number>
Number unaligned(const char* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof(number));
  return number;
}

float from_f16(const char* bytes) { return half_value(unaligned<std::uint16_t>(bytes)); }

float from_bf16(const char* bytes) {
  return std::bit_cast<float>(std::uint32_t{unaligned<std::uint16_t>(bytes)} << 16U);
}

float from_f64(const char* bytes) { return static_cast<float>(unaligned<double>(bytes)); }

struct FloatType {
  std::string_view name;
  std::size_t width;
  float (*decode)(const char*);
};

constexpr std::array<FloatType, 4> float_types{{{"F32", 4, unaligned<float>},
                                                {"F16", 2, from_f16},
                                                {"BF16", 2, from_bf16},
                                                {"F64", 8, from_f64}}};

/// What the header says of one tensor.
struct StoredTensor {
  std::string name;
  std::string dtype;
  Shape shape;
  std::size_t begin = 0;
  std::size_t end = 0;
};

std::vector<std::size_t> sizes_in(const Value& list) {
  std::vector<std::size_t> sizes;
  for (const Value& item : list.items()) {
    if (item.integer() < 0) {
      throw InputError("a size or an offset is negative");
    }
    sizes.push_back(static_cast<std::size_t>(item.integer()));
  }
  return sizes;
}

StoredTensor describe_stored(const std::string& name, const Value& entry) {
  const auto offsets = sizes_in(entry.at("data_offsets"));
  if (offsets.size() != 2 || offsets[0] > offsets[1]) {
    throw InputError(fmt::format("the offsets of {} are no range", quote(name)));
  }
  return {name, entry.at("dtype").text(), sizes_in(entry.at("shape")), offsets[0], offsets[1]};
}

/// In the order of their data, which they must cover without a gap or an overlap.
std::vector<StoredTensor> stored_tensors(const Value& header, std::size_t data_bytes) {
  std::vector<StoredTensor> tensors;
  for (const auto& [name, entry] : header.entries()) {
    if (name != safetensors::metadata_key) {
      tensors.push_back(describe_stored(name, entry));
    }
  }
  std::ranges::stable_sort(
      tensors, {}, [](const StoredTensor& tensor) { return std::pair(tensor.begin, tensor.end); });
  std::size_t covered = 0;
  for (const StoredTensor& tensor : tensors) {
    if (tensor.begin != covered) {
      throw InputError(fmt::format("there is a gap or an overlap before {}", quote(tensor.name)));
    }
    covered = tensor.end;
  }
  if (covered != data_bytes) {
    throw InputError(fmt::format("its tensors take {} bytes, but it holds {}{}", covered,
                                 data_bytes, covered > data_bytes ? ", so it was cut short" : ""));
  }
  return tensors;
}

Tensor decode_stored(const StoredTensor& stored, const FloatType& type, std::string_view data) {
  if (element_count(stored.shape) * type.width != stored.end - stored.begin) {
    throw InputError(fmt::format("{} has {} bytes, which is not {} of {}", quote(stored.name),
                                 stored.end - stored.begin, format_shape(stored.shape), type.name));
  }
  Tensor tensor = Tensor::zeros(stored.shape);
  if (type.name == "F32") {
    std::ranges::copy(data.substr(stored.begin, stored.end - stored.begin),
                      reinterpret_cast<char*>(tensor.data()));
    return tensor;
  }
  for (std::size_t i = 0; i < tensor.size(); ++i) {
    tensor[i] = type.decode(&data[stored.begin + i * type.width]);
  }
  return tensor;
}

std::string_view header_in(std::string_view bytes) {
  if (bytes.starts_with("PK\x03\x04")) {
    throw InputError("it is a zip archive, as PyTorch and Keras write; save it as safetensors");
  }
  if (bytes.size() <= safetensors::length_bytes || bytes[safetensors::length_bytes] != '{') {
    throw InputError("it does not start with a header");
  }
  const auto length = unaligned<std::uint64_t>(std::to_address(bytes.begin()));
  if (length > bytes.size() - safetensors::length_bytes) {
    throw InputError("it ends within its header, so it was cut short");
  }
  return bytes.substr(safetensors::length_bytes, length);
}

/// Damage to the checksum's own label must not make the file pass as a foreign one.
bool has_damaged_opening(std::string_view header) {
  if (header.size() < safetensors::opening.size()) {
    return false;
  }
  std::size_t differences = 0;
  for (std::size_t i = 0; i < safetensors::opening.size(); ++i) {
    differences += header[i] != safetensors::opening[i] ? 1 : 0;
  }
  return differences > 0 && differences <= 4;
}

bool checksum_matches(std::string_view bytes, std::string_view header) {
  const std::size_t start = safetensors::length_bytes + safetensors::opening.size();
  const std::size_t count = safetensors::blank_digits.size();
  return header.starts_with(safetensors::opening) && bytes.size() >= start + count &&
         bytes.substr(start, count) ==
             checksum_of(
                 {bytes.substr(0, start), safetensors::blank_digits, bytes.substr(start + count)});
}

void read_metadata(const Value& header, TensorFile& file) {
  const Value* metadata = header.find(safetensors::metadata_key);
  if (metadata == nullptr || metadata->is_null()) {
    return;
  }
  for (const auto& [key, value] : metadata->entries()) {
    if (key == safetensors::checksum_key &&
        value.text().starts_with(safetensors::checksum_prefix)) {
      file.checksummed = true;
    } else {
      file.metadata[key] = value.text();
    }
  }
}

TensorFile parse_tensor_file(std::string_view bytes) {
  const std::string_view json = header_in(bytes);
  const std::string_view data = bytes.substr(safetensors::length_bytes + json.size());
  const Value header = parse_json(json);
  const std::vector<StoredTensor> tensors = stored_tensors(header, data.size());

  TensorFile file;
  read_metadata(header, file);
  if (has_damaged_opening(json) || (file.checksummed && !checksum_matches(bytes, json))) {
    throw InputError(
        "its checksum does not match, so it is damaged; use another copy (a file that you edited "
        "serves for model.init_from once `checksum` is removed from its metadata)");
  }
  for (const StoredTensor& stored : tensors) {
    const auto* type = std::ranges::find(float_types, stored.dtype, &FloatType::name);
    if (type == float_types.end()) {
      file.skipped[stored.name] = stored.dtype;
    } else {
      file.tensors.push_back({stored.name, decode_stored(stored, *type, data)});
    }
  }
  return file;
}

}  // namespace

const Tensor* TensorFile::find(std::string_view name) const {
  const auto found = std::ranges::find(tensors, name, &NamedTensor::name);
  return found == tensors.end() ? nullptr : &found->tensor;
}

TensorFile parse_safetensors(std::string_view bytes, std::string_view name) {
  try {
    return parse_tensor_file(bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: not a sound safetensors file: {}", name, error.what()));
  }
}

TensorFile load_safetensors(const std::filesystem::path& path) {
  return parse_safetensors(read_file(path), path.string());
}

}  // namespace descent
