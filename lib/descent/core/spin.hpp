#pragma once

#include <chrono>
#include <thread>

namespace descent {

/// Polls `done` for about as long as a sleep and a wake-up would cost; returns whether it came
/// true. It yields between polls, so that it holds up nobody when threads outnumber cores.
template <class Condition>
bool spin_until(const Condition& done) {
  constexpr auto patience = std::chrono::microseconds(200);
  constexpr int polls_between_yields = 2000;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  do {
    for (int poll = 0; poll < polls_between_yields; ++poll) {
      if (done()) {
        return true;
      }
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

}  // namespace descent
