#pragma once

#include <string>
#include <vector>

#include "support/process.hpp"

namespace descent::test {

/// The cases of tests/reference.
std::vector<std::string> reference_cases();

/// Trains a case with the real command, perhaps behind a launcher, and checks its losses and
/// weights against the peer's.
void check_reference_case(const std::string& name, const Arguments& extras = {},
                          const Arguments& launcher = {});

}  // namespace descent::test
