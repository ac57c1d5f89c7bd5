#include "descent/config/yaml.hpp"
#include "descent/core/error.hpp"
#include "descent/settings/read_config.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const auto source = std::make_shared<descent::Source>(descent::Source{"fuzz.yaml", ""});
  try {
    descent::Problems problems;
    descent::config_from(descent::parse_yaml(text, source, problems), problems);
    problems.throw_if_any();
  } catch (const descent::InputError&) {
    return 0;
  }
  return 0;
}
