#pragma once

#include "descent/optim/cluster.hpp"

namespace trainer {

/// From now on SIGINT, SIGTERM and SIGHUP only ask to stop. A second one exits at once, unless it
/// follows within a second: `timeout` and shells often deliver two. A closed pipe no longer ends
/// the process.
void catch_stop_signals();

/// The signal that any rank got, or 0. All ranks must ask together.
int agree_on_stop_signal(descent::Cluster& cluster);

/// For an exit status of 130, dies of SIGINT: a shell goes on with its loop unless its command
/// does.
void reraise_interrupt(int status);

/// What they last agreed on, or else this process's own.
int stop_signal();

}  // namespace trainer
