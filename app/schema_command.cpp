#include "command.hpp"
#include "console.hpp"
#include "descent/config/schema.hpp"
#include "descent/formats/json.hpp"
#include "descent/settings/config.hpp"
#include "descent/settings/preset.hpp"
#include "exit_status.hpp"

namespace trainer {
namespace {

class SchemaCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.examples(
        "  trainer schema > trainer.schema.json\n"
        "  and as a config's first line: # yaml-language-server: $schema=trainer.schema.json");
  }

  int run() override {
    const descent::Value declared = descent::Codec<descent::RunConfig>::schema({});
    print(to_pretty_json(file_schema(declared, descent::preset_names())));
    return exit_status::done;
  }
};

}  // namespace

std::unique_ptr<Command> schema_command() { return std::make_unique<SchemaCommand>(); }

}  // namespace trainer
