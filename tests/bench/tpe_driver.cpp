// Lets tpe.py ask for generations. Reads the seed, the number of dimensions and each one's choices;
// then prints a point and reads its badness, over and over, until the input ends.

#include <cstdint>
#include <iomanip>
#include <iostream>
#include <vector>

#include "descent/sweep/tpe.hpp"

int main() {
  std::int64_t seed = 0;
  std::size_t dimensions = 0;
  std::cin >> seed >> dimensions;
  std::vector<descent::Dimension> space(dimensions);
  for (descent::Dimension& dimension : space) {
    std::cin >> dimension.choices;
  }

  const descent::Random random(seed, "tpe");
  std::vector<descent::Observation> finished;
  std::cout << std::setprecision(17);
  while (true) {
    for (const auto& point : propose_generation(space, finished, random.fork(finished.size()), 4)) {
      for (const double coordinate : point) {
        std::cout << coordinate << ' ';
      }
      std::cout << '\n' << std::flush;
      double badness = 0;
      if (!(std::cin >> badness)) {
        return 0;
      }
      finished.push_back({point, badness});
    }
  }
}
