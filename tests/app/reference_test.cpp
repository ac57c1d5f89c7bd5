#include "support/reference.hpp"

#include "support/checks.hpp"

namespace descent::test {

TEST_CASE("training agrees with PyTorch, Optax, Keras and scikit-learn to 1e-4") {
  for (const std::string& name : reference_cases()) {
    check_reference_case(name);
  }
}

}  // namespace descent::test
