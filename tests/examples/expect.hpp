#pragma once

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <source_location>

/// Ends the program with a failure unless the two numbers agree.
inline void expect(double actual, double expected, double tolerance = 1e-6,
                   std::source_location where = std::source_location::current()) {
  if (std::abs(actual - expected) <= tolerance) {
    return;
  }
  std::cerr << where.file_name() << ':' << where.line() << ": expected " << expected << ", got "
            << actual << '\n';
  std::exit(EXIT_FAILURE);
}
