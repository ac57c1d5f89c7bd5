#include "signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

#include "exit_status.hpp"

namespace trainer {
namespace {

std::atomic<int> first_signal = 0;
std::atomic<std::int64_t> first_signal_at = 0;
std::atomic<int> agreed_signal = 0;

/// Unlike std::chrono's clocks, clock_gettime is promised to be safe in a signal handler.
std::int64_t milliseconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

void on_stop_signal(int signal) {
  if (first_signal == 0) {
    first_signal_at = milliseconds_now();
    first_signal = signal;
  } else if (milliseconds_now() - first_signal_at > 1000) {
    reraise_interrupt(exit_status::interrupted + signal);
    _exit(exit_status::interrupted + signal);
  }
}

}  // namespace

void catch_stop_signals() {
  struct sigaction action{};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup, SIGHUP stays ignored.
  if (struct sigaction before{};
      sigaction(SIGHUP, nullptr, &before) == 0 && before.sa_handler != SIG_IGN) {
    sigaction(SIGHUP, &action, nullptr);
  }
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
}

void reraise_interrupt(int status) {
  if (status == exit_status::interrupted + SIGINT) {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    static_cast<void>(std::signal(SIGINT, SIG_DFL));
    pthread_sigmask(SIG_UNBLOCK, &interrupt, nullptr);
    static_cast<void>(std::raise(SIGINT));
  }
}

int agree_on_stop_signal(descent::Cluster& cluster) {
  const int signal = cluster.largest(first_signal);
  if (signal != 0) {
    agreed_signal = signal;
  }
  return signal;
}

int stop_signal() { return agreed_signal != 0 ? agreed_signal : first_signal; }

}  // namespace trainer
