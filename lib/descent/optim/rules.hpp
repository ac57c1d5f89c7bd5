#pragma once

#include "descent/optim/rules/adam.hpp"
#include "descent/optim/rules/sgd.hpp"
