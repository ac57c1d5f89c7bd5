#pragma once

// All that a user of the optimizer library needs. See docs/cpp/optimizer-library.md.

#include "descent/autodiff/elementwise.hpp"
#include "descent/autodiff/linear.hpp"
#include "descent/autodiff/reductions.hpp"
#include "descent/autodiff/tape.hpp"
#include "descent/core/eigen.hpp"
#include "descent/core/error.hpp"
#include "descent/optim/constraints.hpp"
#include "descent/optim/local_updater.hpp"
#include "descent/optim/optimizer.hpp"
#include "descent/optim/regularizers.hpp"
#include "descent/optim/rules.hpp"
#include "descent/optim/schedules.hpp"
