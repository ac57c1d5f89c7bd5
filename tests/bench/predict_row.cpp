// MODEL NAME=CELL...: prints the seconds that the C API takes for that row, the best of some
// rounds. The cells of numeric inputs are passed as numbers, and the others as texts.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "descent/c_api.h"

namespace {

void check(DescentStatus status) {
  if (status != DESCENT_OK) {
    throw std::runtime_error(descent_last_error());
  }
}

struct Row {
  std::vector<double> numbers;
  std::vector<const char*> texts;
};

Row row_of(const DescentModel* model, std::span<const std::string> pairs) {
  const std::size_t inputs = descent_input_count(model);
  Row row{std::vector<double>(inputs, NAN), std::vector<const char*>(inputs)};
  for (std::size_t input = 0; input < inputs; ++input) {
    const std::string start = std::string(descent_input_name(model, input)) + '=';
    const auto pair =
        std::ranges::find_if(pairs, [&](const auto& own) { return own.starts_with(start); });
    if (pair == pairs.end()) {
      throw std::runtime_error("the row lacks " + start);
    }
    if (std::string(descent_input_kind(model, input)) == "numeric") {
      row.numbers[input] = std::stod(pair->substr(start.size()));
    } else {
      row.texts[input] = pair->c_str() + start.size();
    }
  }
  return row;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  DescentModel* model = nullptr;
  DescentPredictor* predictor = nullptr;
  check(descent_load_file(words.at(0).c_str(), &model));
  check(descent_create_predictor(model, &predictor));
  const Row row = row_of(model, std::span(words).subspan(1));
  std::vector<double> outputs(descent_output_count(model));
  constexpr int calls = 5000;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int round = 0; round < 5; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
      check(descent_predict(predictor, 1, row.numbers.data(), row.texts.data(), outputs.data(),
                            nullptr));
    }
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  std::cout << best.count() / calls << '\n';
  descent_free_predictor(predictor);
  descent_free_model(model);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
