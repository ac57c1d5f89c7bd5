#include "descent/optim/update.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {

const Tensor& Update::slot(std::string_view name) const {
  for (const NamedTensor& named : slots) {
    if (named.name == name) {
      return named.tensor;
    }
  }
  throw Error(fmt::format("a rule used the slot {}, which its slots() does not list", quote(name)));
}

bool Update::has_slot(std::string_view name) const {
  return std::ranges::find(slots, name, &NamedTensor::name) != slots.end();
}

float* Update::scratch(std::size_t size) const {
  if (scratch_memory.size() < size || scratch_memory.device() != value.device()) {
    scratch_memory = Tensor::zeros({size}, Layout::row_major, value.device());
  }
  return scratch_memory.address();
}

}  // namespace descent
