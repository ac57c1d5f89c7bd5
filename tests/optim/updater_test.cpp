#include <functional>
#include <thread>

#include "descent/optim/local_updater.hpp"
#include "optim/fixtures.hpp"

namespace descent::test {
namespace {

/// Runs each worker on a thread of its own; returns their errors' messages, empty for none.
std::vector<std::string> run_workers(std::size_t count,
                                     const std::function<void(std::size_t)>& work) {
  std::vector<std::string> errors(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::size_t worker = 0; worker < count; ++worker) {
    threads.emplace_back([&, worker] {
      try {
        work(worker);
      } catch (const std::exception& error) {
        errors[worker] = error.what();
      }
    });
  }
  threads.clear();
  return errors;
}

/// Four workers take 20 steps, each dawdling as `pause_seed` says.
Floats state_after_dawdling(std::int64_t pause_seed) {
  LocalUpdater updater(4);
  updater.set_up({}, two_variables(), {});
  const auto errors = run_workers(4, [&](std::size_t worker) {
    Random pauses = Random(pause_seed, "pauses").fork(worker);
    const Variables replica = two_variables();
    for (std::int64_t step = 0; step < 20; ++step) {
      std::this_thread::sleep_for(std::chrono::microseconds(pauses.below(500)));
      updater.apply(
          random_gradients(replica, step * 4 + static_cast<std::int64_t>(worker)),
          {.rows = static_cast<double>(worker + 1), .worker = worker, .replica = &replica});
    }
  });
  CHECK(errors == std::vector<std::string>(4));
  return state_of(updater.optimizer());
}

}  // namespace

TEST_CASE("the plain updater forwards to its optimizer") {
  PlainUpdater updater;
  check_mentions(error_of([&] { updater.optimizer(); }), {"set_up"});
  const Variable x{"x", vector_of({0})};
  updater.set_up({.optimizer = Sgd{.learning_rate = 1}}, {x}, {});
  updater.register_spec("x", {.lr_mult = 2});
  CHECK(updater.apply({{"x", vector_of({1})}}, {.loss = 7}) == 7);
  updater.apply_one({"x", vector_of({1})}, 0, {});
  CHECK(state_of(updater.optimizer()) == Floats{1, -4});
}

TEST_CASE(
    "the local updater averages by rows, steps once, and hands every replica the new values") {
  LocalUpdater updater(3);
  updater.set_up({.optimizer = Sgd{.learning_rate = 1}}, {{"x", vector_of({0})}}, {});
  const Floats parts{1, std::nanf(""), 5};
  const std::vector<double> rows{3, 0, 1};
  Floats seen(3);
  Floats seen_after_one(3);
  std::vector<double> losses(3);
  run_workers(3, [&](std::size_t worker) {
    const Variables replica{{"x", vector_of({0})}};
    const Gradient gradient{"x", vector_of({parts[worker]})};
    const Share share{rows[worker], parts[worker], worker, &replica};
    losses[worker] = updater.apply({gradient}, share);
    seen[worker] = replica[0].value[0];
    updater.apply_one(gradient, 0, share);
    seen_after_one[worker] = replica[0].value[0];
  });
  CHECK(losses == std::vector<double>(3, 2));
  CHECK(seen == Floats(3, -2));
  CHECK(seen_after_one == Floats(3, -4));
  CHECK(updater.optimizer().iterations() == 1);
}

TEST_CASE("the order of arrival changes no bit") {
  CHECK(state_after_dawdling(1) == state_after_dawdling(2));
}

TEST_CASE("workers that disagree on the order of names all get an error, and can go on") {
  LocalUpdater updater(2);
  updater.set_up({}, two_variables(), {});
  const Floats before = state_of(updater.optimizer());
  const Gradients gradients = random_gradients(two_variables(), 0);
  for (const std::string& error : run_workers(2, [&](std::size_t worker) {
         updater.apply_one(gradients[worker], 0, {.worker = worker});
       })) {
    check_mentions(error, {"'w'", "'b'", "same order"});
  }
  CHECK(state_of(updater.optimizer()) == before);
  CHECK(run_workers(2, [&](std::size_t worker) { updater.apply(gradients, {.worker = worker}); }) ==
        std::vector<std::string>(2));
}

TEST_CASE("a share with impossible rows or a replica that does not fit changes nothing") {
  const Variables misfit{{"b", vector_of({0})}};
  const Gradients gradients = random_gradients(two_variables(), 0);
  PlainUpdater plain;
  LocalUpdater local(1);
  for (Updater* updater : std::vector<Updater*>{&plain, &local}) {
    updater->set_up({}, two_variables(), {});
    const Floats before = state_of(updater->optimizer());
    check_mentions(error_of([&] { updater->apply(gradients, {.rows = std::nan("")}); }), {"rows"});
    check_mentions(error_of([&] { updater->apply(gradients, {.replica = &misfit}); }),
                   {"replica", "'b'"});
    CHECK(state_of(updater->optimizer()) == before);
  }
}

TEST_CASE("a worker that fails releases the others with its error") {
  for (const std::size_t failing : {0, 2}) {
    LocalUpdater updater(3);
    updater.set_up({}, two_variables(), {});
    const auto errors = run_workers(3, [&](std::size_t worker) {
      if (worker == failing) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        updater.fail(std::make_exception_ptr(Error("out of ink")));
      }
      updater.apply(random_gradients(two_variables(), 0), {.worker = worker});
    });
    CHECK(errors == std::vector<std::string>(3, "out of ink"));
  }
}

TEST_CASE("two workers with one number get an error, not a deadlock") {
  LocalUpdater updater(2);
  updater.set_up({}, two_variables(), {});
  for (const std::string& error : run_workers(2, [&](std::size_t) { updater.apply({}, {}); })) {
    check_mentions(error, {"its own number"});
  }
}

}  // namespace descent::test
