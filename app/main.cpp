#include <CLI/CLI.hpp>

#include <cstdlib>
#include <functional>
#include <new>

#include "console.hpp"
#include "descent/core/error.hpp"
#include "descent/kernels/instruction_set.hpp"
#include "exit_status.hpp"
#include "train_command.hpp"

namespace trainer {
namespace {

constexpr const char* examples = R"(Examples:
  trainer --config configs/penguins.yaml
  trainer --config run.yaml --dry-run
  trainer --config run.yaml --set optimizer.learning_rate=3e-4 --set 'model.hidden=[64,64]'
  trainer --config run.yaml --out runs/a --json --quiet

Exit status: 0 done, 1 the machine failed, 2 bad input, 3 training diverged.)";

void add_train_options(CLI::App& app, TrainArguments& arguments) {
  app.add_option("--config", arguments.config, "The YAML file that describes the run")
      ->type_name("FILE");
  app.add_option("--set", arguments.overrides,
                 "Override one key; the value is YAML. May be repeated")
      ->type_name("KEY=VALUE")
      ->type_size(1)
      ->allow_extra_args(false);
  app.add_option("--out", arguments.out, "The run folder (default: a new one under runs/)")
      ->type_name("DIR");
  app.add_flag("--overwrite", arguments.overwrite, "Replace the run that --out holds");
  app.add_flag("--dry-run", arguments.dry_run, "Show the columns and parameters; write nothing");
  app.add_flag("--json", arguments.json, "Print the summary as JSON, and nothing else, on stdout");
  app.add_flag("--quiet", arguments.quiet, "Print only warnings and errors");
}

int dispatch(int argc, char** argv) {
  CLI::App app("Trains a multilayer perceptron on a table, as a YAML file describes.", "trainer");
  app.set_version_flag("--version", "trainer " DESCENT_VERSION);
  app.footer(examples);
  TrainArguments train;
  add_train_options(app, train);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw descent::InputError(std::string(error.what()) + "; see trainer --help");
  }
  if (const char* name = std::getenv("DESCENT_KERNEL"); name != nullptr && *name != '\0') {
    descent::kernels::use_instruction_set(name);
  }
  if (train.config.empty()) {
    throw descent::InputError(
        "name a config, as in `trainer --config run.yaml`; see trainer --help");
  }
  return train_command(train);
}

int fail(const std::string& message, int status) {
  Console().error(message);
  return status;
}

}  // namespace
}  // namespace trainer

int main(int argc, char** argv) {
  using trainer::fail;
  namespace exit_status = trainer::exit_status;
  try {
    return trainer::dispatch(argc, argv);
  } catch (const descent::InputError& error) {
    return fail(error.what(), exit_status::bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", exit_status::machine_failed);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_status::machine_failed);
  }
}
