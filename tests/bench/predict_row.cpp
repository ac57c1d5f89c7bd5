// MODEL NAME=CELL...: prints the seconds that a Predictor takes for that row, the best of some
// rounds.

#include <algorithm>
#include <chrono>
#include <iostream>

#include "descent/model/model_file.hpp"
#include "descent/model/predictor.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  descent::Predictor predictor(descent::load_model(words.at(0)));
  descent::NamedRow row;
  for (const std::string& pair : std::span(words).subspan(1)) {
    row[pair.substr(0, pair.find('='))] = pair.substr(pair.find('=') + 1);
  }
  constexpr int calls = 500;
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int round = 0; round < 5; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
      predictor.predict(row);
    }
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  std::cout << best.count() / calls << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
