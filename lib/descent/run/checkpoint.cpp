#include "descent/run/checkpoint.hpp"

#include <fmt/format.h>

#include "descent/core/error.hpp"
#include "descent/formats/envelope.hpp"
#include "descent/table/options.hpp"

namespace descent {
namespace {

constexpr Envelope checkpoint_envelope{.format = checkpoint_format, .version = current_format};

}  // namespace

void save_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint, Sync sync) {
  const Value content = Value::map({{"config", checkpoint.config},
                                    {"fingerprint", checkpoint.fingerprint},
                                    {"schedule_steps", checkpoint.schedule_steps},
                                    {"progress", checkpoint.progress.to_value()}});
  save_safetensors(path, checkpoint_envelope.seal(content, checkpoint.tensors), sync);
}

Checkpoint checkpoint_from(const TensorFile& file, const std::string& name) {
  const Value content = checkpoint_envelope.open(file, name);
  try {
    return {.config = content.at("config"),
            .fingerprint = content.at("fingerprint").text(),
            .schedule_steps = content.at("schedule_steps").integer(),
            .progress = Progress::from_value(content.at("progress")),
            .tensors = file.tensors};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: not a usable checkpoint: {}", name, error.what()));
  }
}

}  // namespace descent
