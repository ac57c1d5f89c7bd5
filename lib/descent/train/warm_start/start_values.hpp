#pragma once

#include "descent/core/log.hpp"
#include "descent/features/encoder.hpp"
#include "descent/nn/network.hpp"
#include "descent/train/job.hpp"

namespace descent {

/// The tensors of `model.init_from` that the network takes. Each parameter that `model.init_skip`
/// does not match must be there with its shape, so that nothing starts afresh unnoticed.
std::vector<NamedTensor> start_values_of(const InitialModel& initial, const Config& config,
                                         const Network& network, const Encoder& encoder,
                                         Problems& problems, Log& log);

/// A kept model that clamps its inputs cannot learn from how far rows lie beyond its range.
void warn_of_rows_out_of_range(const Model* kept, const Dataset& data, Log& log);

/// The variables that training starts from; frozen ones are not trainable.
Variables first_variables(const NetworkJob& job);
Model first_model(const NetworkJob& job);

}  // namespace descent
