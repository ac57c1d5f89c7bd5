#include "run_arguments.hpp"

#include "descent/core/error.hpp"
#include "descent/run/migration.hpp"
#include "descent/settings/read_config.hpp"
#include "launch.hpp"

namespace trainer {

void RunArguments::declare_config(Arguments& arguments) {
  arguments.value("--config", "FILE", config, "The YAML file that describes the run");
  arguments.values("--set", "KEY=VALUE", overrides, "Override one key; the value is YAML");
}

void RunArguments::declare(Arguments& arguments) {
  declare_config(arguments);
  arguments.value("--out", "DIR", out,
                  "The folder for the results (default: a new one under runs/)");
  arguments.flag("--resume", resume, "Continue what --out holds, or start if it holds nothing");
  arguments.flag("--overwrite", overwrite, "Replace what --out holds");
  arguments.flag("--json", json, "Print the summary as JSON, and nothing else, on stdout");
  arguments.flag("--quiet", quiet, "Print only warnings and errors");
  arguments.value("--events", "FILE", events, "Stream the progress as JSON Lines; - is stdout");
  checks.declare(arguments);
}

void RunArguments::check() const {
  if (config.empty()) {
    throw descent::InputError(
        "name a config with --config FILE; `trainer init` writes one (see trainer --help)");
  }
  if (json && events == "-") {
    throw descent::InputError(
        "--json and --events - both write to stdout; the last event has the summary");
  }
  if (resume && overwrite) {
    throw descent::InputError("--resume and --overwrite exclude each other; keep one");
  }
  if (resume && out.empty()) {
    throw descent::InputError("--resume needs --out, the folder to continue in");
  }
}

descent::Existing RunArguments::existing() const {
  if (resume) {
    return descent::Existing::resume;
  }
  return overwrite ? descent::Existing::overwrite : descent::Existing::refuse;
}

descent::Start RunArguments::start() const {
  std::error_code ignored;
  return resume && std::filesystem::exists(out, ignored) ? descent::Start::resumed
                                                         : descent::Start::fresh;
}

descent::Config RunArguments::read_config(descent::Start start) const {
  descent::Config given = descent::read_config(config, overrides, start);
  return resume ? config_for_folder(std::move(given), out) : given;
}

std::filesystem::path RunArguments::make_folder() const {
  return out.empty() ? descent::new_run_folder(config) : std::filesystem::path(out);
}

int RunArguments::run(const std::string& name,
                      const std::function<int(descent::Cluster&, Console&, EventStream&)>& work) {
  return run_on_cluster(json, [&](descent::Cluster& cluster) {
    EventStream stream(cluster.leads() ? events : "", resume);
    Console console(quiet || !cluster.leads(), &stream);
    const auto checked_work = [&] {
      try {
        check();
        return work(cluster, console, stream);
      } catch (const std::exception& error) {
        stream.end(failure_to_value(error.what()));
        throw;
      }
    };
    return cluster.leads() ? checks.record(name, console, checked_work) : checked_work();
  });
}

}  // namespace trainer
