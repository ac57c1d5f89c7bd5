#include <iostream>

#include "descent/nn/gradient_check.hpp"
#include "types.hpp"

int main() {
  descent::Architecture architecture{.hidden = {4, 4},
                                     .activation = descent::kernels::Activation::tanh};
  architecture.hidden[1].type = Snake{};
  const descent::GradientCheck check = descent::check_gradients(architecture, LogCosh{});
  std::cout << "the largest error is " << check.largest_error << ' ' << check.element << '\n';
  return check.largest_error < 0.01 ? 0 : 1;
}
