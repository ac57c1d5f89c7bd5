#include "descent/formats/envelope.hpp"

#include <fmt/format.h>

#include <charconv>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"
#include "descent/formats/json.hpp"

namespace descent {
namespace {

std::string metadata_entry(const TensorFile& file, const std::string& key) {
  const auto found = file.metadata.find(key);
  return found == file.metadata.end() ? std::string() : found->second;
}

}  // namespace

std::string format_of(const TensorFile& file) {
  const std::string format = metadata_entry(file, "format");
  return format.starts_with("descent.") ? format : std::string();
}

int version_of(const TensorFile& file) {
  const std::string spelt = metadata_entry(file, "format_version");
  int version = 0;
  std::from_chars(spelt.data(), spelt.data() + spelt.size(), version);
  return version;
}

TensorFile Envelope::seal(const Value& content, std::vector<NamedTensor> tensors) const {
  return {.tensors = std::move(tensors),
          .metadata = {{"format", std::string(format)},
                       {"format_version", std::to_string(version)},
                       {"content", to_json(content)}}};
}

Value Envelope::open(const TensorFile& file, const std::string& name) const {
  if (const std::string found = format_of(file); found != format) {
    throw InputError(fmt::format("{}: expected a {} file, but this is {}", name, format,
                                 found.empty() ? "one that trainer did not write" : "a " + found));
  }
  if (!file.checksummed) {
    throw InputError(
        fmt::format("{}: its checksum is gone, so it is damaged or another program rewrote it; use "
                    "the original",
                    name));
  }
  if (const int stored = version_of(file); stored < 1 || stored > version) {
    throw InputError(fmt::format(
        "{}: its format version is {}, and this trainer reads up to {}; upgrade trainer", name,
        quote(metadata_entry(file, "format_version")), version));
  }
  return parse_json(metadata_entry(file, "content"));
}

}  // namespace descent
