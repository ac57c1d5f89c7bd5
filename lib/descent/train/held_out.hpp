#pragma once

#include "descent/train/plan.hpp"

namespace descent {

/// Some members of a model, and the split that they were trained with.
struct HeldOut {
  Model model;
  const Split* split;
};

/// In a cross-validation each fold by itself, and else the whole model. The plan must outlive them.
inline std::vector<HeldOut> held_out_parts(const Plan& plan, const Model& model) {
  if (!plan.config.train.is_cross_validation()) {
    return {{model, &plan.first().data->split}};
  }
  std::vector<HeldOut> parts;
  parts.reserve(plan.members.size());
  for (const MemberPlan& fold : plan.members) {
    parts.push_back({model.alone(parts.size()), &fold.data->split});
  }
  return parts;
}

}  // namespace descent
