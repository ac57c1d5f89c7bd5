#include "support/tables.hpp"

#include <numeric>

#include "descent/formats/json.hpp"

namespace descent::test {

std::string table_of(const std::string& header, int rows, int seed,
                     const std::function<std::string(Random&)>& line) {
  Random random(seed, "table");
  std::string text = header + '\n';
  for (int row = 0; row < rows; ++row) {
    text += line(random) + '\n';
  }
  return text;
}

double mean_of(const std::vector<double>& numbers) {
  return std::reduce(numbers.begin(), numbers.end()) / static_cast<double>(numbers.size());
}

Value evaluation(const Project& project, const std::string& arguments) {
  return parse_json(output_of(project, "trainer evaluate " + arguments + " --json"));
}

}  // namespace descent::test
