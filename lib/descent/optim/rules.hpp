#pragma once

#include "descent/optim/rules/adadelta.hpp"
#include "descent/optim/rules/adagrad.hpp"
#include "descent/optim/rules/adam.hpp"
#include "descent/optim/rules/adamax.hpp"
#include "descent/optim/rules/lamb.hpp"
#include "descent/optim/rules/lion.hpp"
#include "descent/optim/rules/muon.hpp"
#include "descent/optim/rules/nadam.hpp"
#include "descent/optim/rules/radam.hpp"
#include "descent/optim/rules/rmsprop.hpp"
#include "descent/optim/rules/sgd.hpp"
