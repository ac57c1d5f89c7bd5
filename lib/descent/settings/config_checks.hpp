#pragma once

#include "descent/core/log.hpp"
#include "descent/nn/network.hpp"
#include "descent/settings/config.hpp"

// Checks that span several sections of a config. They run once before the data is read, so that all
// faults come in one go, and again when the task and the network are known for certain.
namespace descent {

void check_files_exist(const Config& config, Problems& problems);
/// Reports the columns that the options name and the first training file lacks, from its first rows
/// alone. Says nothing of a pipe or an absent file.
void check_column_names(const DataOptions& options, const Value& config, Problems& problems);

/// Until the data is encoded, the network is taken to have a column of any number of categories.
Network stand_in_network(const Architecture& architecture, std::size_t numbers);
/// Globs must match, and something must be left to train.
void check_against_network(const Config& config, const Network& network, Problems& problems);

/// The loss and the metrics must be the task's; for `automatic`, some task's.
void check_against_task(const Config& config, Task task, Problems& problems);

void check_sweep_metric(const Config& config, Task task, Problems& problems);

// Settings that are legal, since a sweep may combine them, but will have no effect.

/// Says nothing of a preset's own settings.
void warn_of_idle_layers(const Config& config, const Architecture& model, const RowShape& rows,
                         Log& log);
void warn_of_idle_updates(const RunConfig& config, RunLength run, Log& log);

/// The columns of metrics.csv that measure the model, if there are validation rows.
std::vector<std::string> epoch_metric_names(Task task, const Loss& loss);

/// Whether batches are large enough for the workers. The fault is empty if they are.
void check_batch_norm(const Config& config, std::size_t batch_rows, Problems& problems);
std::string batch_norm_fault(const RunConfig& config, std::size_t batch_rows, std::size_t replicas);

}  // namespace descent
