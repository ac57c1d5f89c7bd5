#include "descent/core/error.hpp"
#include "descent/model/model_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    descent::TensorFile file = descent::parse_safetensors(bytes, "fuzz");
    // Anyone can compute a checksum, so what lies behind it must be safe too.
    file.checksummed = true;
    descent::model_from(file, "fuzz");
  } catch (const descent::InputError&) {
    return 0;
  }
  return 0;
}
