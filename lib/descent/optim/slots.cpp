#include "descent/optim/slots.hpp"

#include <fmt/format.h>

#include <set>

#include "descent/core/error.hpp"
#include "descent/core/text.hpp"

namespace descent {
namespace {

void check_slot_shape(const std::string& name, const Tensor& slot, const Shape& shape) {
  if (slot.shape() != shape) {
    throw InputError(fmt::format("the slot {} has the shape {}, not {}", quote(name),
                                 format_shape(slot.shape()), format_shape(shape)));
  }
}

}  // namespace

Tensor SlotStore::ensure(const std::string& full_name, const SlotSpec& spec, const Tensor& like) {
  const Shape shape = spec.shape_beside(like.shape());
  if (const Tensor* present = find(full_name)) {
    check_slot_shape(full_name, *present, shape);
    return *present;
  }
  validate(spec.initial, full_name);
  Tensor tensor = Tensor::zeros(shape, spec.has_own_shape() ? Layout::row_major : like.layout(),
                                spec.shape == Shape{} ? Device() : like.device());
  spec.initial.fill(tensor, Random(0, full_name));
  tensors_.emplace(full_name, tensor);
  return tensor;
}

const Tensor* SlotStore::find(const std::string& full_name) const {
  const auto found = tensors_.find(full_name);
  return found == tensors_.end() ? nullptr : &found->second;
}

std::vector<NamedTensor> SlotStore::all() const {
  std::vector<NamedTensor> named;
  named.reserve(tensors_.size());
  for (const auto& [name, tensor] : tensors_) {
    named.push_back({name, tensor});
  }
  return named;
}

void SlotStore::assign(const std::vector<NamedTensor>& values) {
  if (values.size() != tensors_.size()) {
    throw InputError(
        fmt::format("expected {} slots, got {}; weights fit only an optimizer with the same recipe "
                    "and variables",
                    tensors_.size(), values.size()));
  }
  std::set<std::string> seen;
  for (const auto& [name, tensor] : values) {
    const Tensor* slot = find(name);
    if (slot == nullptr) {
      throw InputError(fmt::format("this optimizer has no slot {}", quote(name)));
    }
    if (!seen.insert(name).second) {
      throw InputError(fmt::format("the slot {} is given twice", quote(name)));
    }
    check_slot_shape(name, *slot, tensor.shape());
  }
  for (const auto& [name, tensor] : values) {
    tensors_.at(name).assign(tensor);
  }
}

}  // namespace descent
