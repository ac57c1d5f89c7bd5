#pragma once

#include <functional>

#include "descent/core/random.hpp"
#include "support/project.hpp"

namespace descent::test {

/// Tables of other seeds have other rows.
std::string table_of(const std::string& header, int rows, int seed,
                     const std::function<std::string(Random&)>& line);

double mean_of(const std::vector<double>& numbers);

/// What `trainer evaluate ARGUMENTS --json` prints. It must succeed.
Value evaluation(const Project& project, const std::string& arguments);

}  // namespace descent::test
