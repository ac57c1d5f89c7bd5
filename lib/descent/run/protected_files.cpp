#include "descent/run/protected_files.hpp"

#include <algorithm>

#include "descent/config/yaml.hpp"
#include "descent/model/model_file.hpp"
#include "descent/run/run_folder.hpp"

namespace descent {

namespace {

std::vector<std::filesystem::path> protected_files(const std::filesystem::path& model_or_folder) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path whole = fs::weakly_canonical(model_or_folder, ignored);
  const fs::path folder = fs::is_directory(whole, ignored) ? whole : whole.parent_path();
  std::vector<fs::path> files{model_path(model_or_folder)};
  if (fs::exists(folder / "sweep.yaml", ignored)) {
    std::ranges::copy(entries_matching(folder, {"sweep.yaml", "best.yaml", "trials.csv",
                                                "repeats.csv", "kept-trials.json", "summary.json"}),
                      std::back_inserter(files));
    for (const fs::path& trial : entries_matching(folder / "trials", {"[0-9]*"})) {
      std::ranges::copy(protected_files(trial), std::back_inserter(files));
      for (const fs::path& repeat : entries_matching(trial, {"repeat-[0-9]*"})) {
        std::ranges::copy(all_files_of_run(repeat), std::back_inserter(files));
      }
    }
  }
  if (is_saved_config(folder / "config.yaml")) {
    std::ranges::copy(all_files_of_run(folder), std::back_inserter(files));
    Problems no_matter;
    const Value saved =
        parse_yaml(read_file(folder / "config.yaml"), std::make_shared<Source>(), no_matter);
    std::ranges::copy(input_files(read_settings(saved, no_matter).run), std::back_inserter(files));
  }
  std::erase_if(files, [](const fs::path& file) { return file.filename() == "report.html"; });
  return files;
}

}  // namespace

void protect_runs(const std::filesystem::path& output,
                  const std::filesystem::path& model_or_folder) {
  std::error_code absent;
  if (output != "-" && !std::filesystem::exists(output, absent)) {
    return;
  }
  refuse_to_replace(output, protected_files(model_or_folder));
  protect_run_at(output);
}

void protect_run_at(const std::filesystem::path& output) {
  std::error_code absent;
  const std::filesystem::path folder =
      std::filesystem::weakly_canonical(output, absent).parent_path();
  if (is_saved_config(folder / "config.yaml")) {
    refuse_to_replace(output, protected_files(folder));
  }
}

}  // namespace descent
