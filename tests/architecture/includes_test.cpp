#include <algorithm>
#include <fstream>
#include <map>
#include <vector>

#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {
namespace {

using Arrows = std::map<std::string, std::vector<std::string>>;

/// What a module may use, its users may too.
bool may_use(const std::string& user, const std::string& used) {
  static const Arrows arrows{
      {"core", {}},
      {"kernels", {"core"}},
      {"optim", {"kernels"}},
      {"autodiff", {"core"}},
      {"linalg", {"core"}},
      {"nn", {"kernels", "linalg"}},
      {"formats", {"core"}},
      {"io", {"formats"}},
      {"table", {"io", "kernels"}},
      {"features", {"table", "linalg"}},
      {"model", {"nn", "features"}},
      {"config", {"formats"}},
      {"distributed", {"optim"}},
      {"cuda", {"kernels"}},
      {"export", {"model"}},
      {"settings", {"model", "optim", "config"}},
      {"train", {"autodiff", "settings", "distributed", "cuda"}},
      {"calibrate", {"settings"}},
      {"fit", {"train", "calibrate"}},
      {"run", {"fit"}},
      {"compare", {"run"}},
      {"sweep", {"compare"}},
      {"report", {"compare"}},
      {"c_api.h", {}},
      {"descent.hpp", {"optim", "autodiff"}},
  };
  REQUIRE_MESSAGE(arrows.contains(user), "give the module ", user, " its arrows");
  return user == used || std::ranges::any_of(arrows.at(user), [&](const std::string& next) {
           return may_use(next, used);
         });
}

/// Paths start below lib/descent, as in "core/value.hpp"; a package's header is as it was written.
struct Include {
  std::filesystem::path file;
  std::string header;
  bool is_ours = false;
};

/// The manual names `train/fit.hpp` as the header of `fit`.
std::string module_of(const std::filesystem::path& path) {
  return path == "train/fit.hpp" ? "fit" : path.begin()->string();
}

std::vector<Include> library_includes() {
  constexpr std::string_view directive = "#include ";
  constexpr std::string_view ours = "descent/";
  const auto root = source_file("lib/descent");
  std::vector<Include> includes;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    std::ifstream lines(entry.path());
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(directive)) {
        const std::string rest = line.substr(directive.size() + 1);
        const std::string header = rest.substr(0, rest.find_first_of("\">"));
        const bool is_ours = header.starts_with(ours);
        includes.push_back({entry.path().lexically_relative(root),
                            header.substr(is_ours ? ours.size() : 0), is_ours});
      }
    }
  }
  REQUIRE_FALSE(includes.empty());
  return includes;
}

}  // namespace

TEST_CASE("includes follow the arrows between modules") {
  CHECK_FALSE(may_use("nn", "optim"));
  for (const auto& [file, header, is_ours] : library_includes()) {
    const std::string line = file.string() + " includes " + header;
    CHECK_MESSAGE((is_ours ? may_use(module_of(file), module_of(header)) : !contains(header, "..")),
                  line);
  }
}

TEST_CASE("private packages stay out of headers, and yaml-cpp within config") {
  for (const auto& [file, header, is_ours] : library_includes()) {
    const std::string line = file.string() + " includes " + header;
    for (const char* package : {"fmt/", "yaml-cpp/", "CLI/", "spdlog/", "nlohmann/"}) {
      CHECK_MESSAGE((!header.starts_with(package) || file.extension() == ".cpp"), line);
    }
    CHECK_MESSAGE((!header.starts_with("yaml-cpp/") || module_of(file) == "config"), line);
  }
}

}  // namespace descent::test
