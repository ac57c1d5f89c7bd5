#include "support/reference.hpp"

#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("training agrees with PyTorch, Optax, Keras and scikit-learn to 1e-4") {
  for (const std::string& name : reference_cases()) {
    check_reference_case(name);
  }
}

TEST_CASE("the line search from a short first step does not depend on the order of the rows") {
  for (const std::string seed : {"1", "2", "3", "4"}) {
    check_reference_case("lbfgs_0.02", {"seed=" + seed});
  }
}

}  // namespace descent::test
