#include <algorithm>
#include <fstream>

#include "support/checks.hpp"
#include "support/scratch.hpp"

namespace descent::test {
namespace {

/// The file's lines without their indentation, each between two line breaks.
std::string unindented(const std::filesystem::path& file) {
  std::ifstream lines(file);
  std::string text = "\n";
  for (std::string line; std::getline(lines, line);) {
    text += line.erase(0, line.find_first_not_of(' ')) + '\n';
  }
  return text;
}

}  // namespace

TEST_CASE("every C++ block of the guides stands in an example that is run") {
  // These need descent::training or a GPU, which the example programs do not have.
  std::string examples = unindented(source_file("tests/config/guide_example_test.cpp")) +
                         unindented(source_file("tests/device/optimizer_test.cpp")) +
                         unindented(source_file("tests/fit/fit_test.cpp"));
  for (const auto& entry : std::filesystem::directory_iterator(source_file("tests/examples"))) {
    examples += unindented(entry.path());
  }
  constexpr std::string_view opening = "```cpp";
  const std::string guide = unindented(source_file("docs/cpp/optimizer-library.md")) +
                            unindented(source_file("docs/cpp/training-library.md")) +
                            unindented(source_file("docs/reference/gpu.md"));
  REQUIRE(contains(guide, opening));
  for (auto at = guide.find(opening); at != std::string::npos; at = guide.find(opening, at)) {
    at += opening.size();
    const std::string block = guide.substr(at, guide.find("```", at) - at);
    CHECK_MESSAGE(contains(examples, block), "no example holds:", block);
  }
}

}  // namespace descent::test
