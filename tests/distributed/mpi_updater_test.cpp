// Runs as three ranks.

#include "descent/distributed/mpi_cluster.hpp"
#include "optim/fixtures.hpp"

namespace descent::test {
namespace {

void check_refuses_other_variables(Cluster& cluster) {
  Variables variables{{"a", vector_of({1})}, {"b", vector_of({2})}};
  if (cluster.rank() == 2) {
    std::ranges::reverse(variables);
  }
  check_mentions(error_of([&] { cluster.make_updater()->set_up({}, variables, {}); }),
                 {"rank 2", "'a'", "'b'"});
}

void check_one_ranks_fault_reaches_all(Updater& updater, bool is_at_fault) {
  const Floats before = state_of(updater.optimizer());
  const Gradient good{"a", vector_of({1})};
  const Gradient own = is_at_fault ? Gradient{"a", vector_of({1, 2})} : good;
  check_mentions(error_of([&] { updater.apply({own}, {}); }), {"rank 1", "shape"});
  check_mentions(error_of([&] { updater.apply_one(own, 0, {}); }), {"rank 1", "shape"});
  check_mentions(error_of([&] { updater.apply({good}, {.rows = is_at_fault ? -1.0 : 1.0}); }),
                 {"rank 1", "-1 rows"});
  check_mentions(error_of([&] { updater.apply_one(good, is_at_fault ? 7 : 0, {}); }),
                 {"rank 1", "step 7"});
  const auto whole_or_one = [&] {
    if (is_at_fault) {
      updater.apply_one(good, 0, {});
    } else {
      updater.apply({good}, {});
    }
  };
  check_mentions(error_of(whole_or_one), {"same order"});
  CHECK(state_of(updater.optimizer()) == before);
}

}  // namespace

TEST_CASE("ranks share steps and single parameters, and end together") {
  MpiCluster cluster;
  REQUIRE(cluster.size() == 3);
  const auto rank = static_cast<float>(cluster.rank());
  const Variables variables{
      {"a", vector_of({rank})}, {"b", vector_of({0, 0})}, {"c", vector_of({1})}};
  check_refuses_other_variables(cluster);
  const auto updater = cluster.make_updater();
  updater->set_up({.optimizer = Sgd{.learning_rate = 1, .weight_decay = 0.5}}, variables, {});
  CHECK(variables[0].value[0] == 0);

  // The ranks have 0, 1 and 3 rows; only the last has a gradient for b, and none has one for c.
  const Share share{.rows = cluster.rank() == 2 ? 3 : rank, .loss = 4 * rank};
  Gradients gradients{{"a", vector_of({4 * rank})}};
  if (cluster.rank() == 2) {
    gradients.push_back({"b", vector_of({4, 8})});
  }
  CHECK(updater->apply(gradients, share) == 7);
  CHECK(state_of(updater->optimizer()) == Floats{1, -7, -3, -6, 1});
  updater->apply_one({"c", vector_of({4 * rank})}, 0, share);
  CHECK(state_of(updater->optimizer()) == Floats{1, -7, -3, -6, -6.5});

  const Gradient own_choice{cluster.leads() ? "a" : "c", vector_of({1})};
  check_mentions(error_of([&] { updater->apply_one(own_choice, 0, {}); }), {"same order"});
  const Gradients poisoned{{"a", vector_of({cluster.leads() ? std::nanf("") : 0})}};
  check_mentions(error_of<NonFiniteError>([&] { updater->apply(poisoned, {}); }), {"'a'"});
  check_one_ranks_fault_reaches_all(*updater, cluster.rank() == 1);

  if (cluster.rank() == 1) {
    cluster.conclude({5, "out of ink"});
  }
  CHECK(error_of<JobEnded>([&] { updater->apply(gradients, share); }) == "out of ink");
  CHECK(cluster.conclude({}).status == 5);
}

}  // namespace descent::test
