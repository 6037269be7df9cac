#include "support/system/stop_signals.hpp"

#include <atomic>

#include <semaphore.h>
#include <unistd.h>

namespace skeg::detail {
namespace {

// A handler may do next to nothing, so it only wakes a thread. Unlike a signal mask, that also works when the program
// has started threads already, and is not inherited by its children.
sem_t signalled;
std::atomic<int> signals_seen = 0;

void on_signal(int number) {
  if (signals_seen.fetch_add(1) > 0) _exit(128 + number);
  sem_post(&signalled);
}

}  // namespace

StopSignals::StopSignals() {
  signals_seen = 0;
  sem_init(&signalled, 0, 0);
  relay_ = std::jthread([this] {
    while (sem_wait(&signalled) != 0) {
    }
    source_.request_stop();
  });
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, &earlier_term_);
  sigaction(SIGINT, &action, &earlier_int_);
}

StopSignals::~StopSignals() {
  sigaction(SIGTERM, &earlier_term_, nullptr);
  sigaction(SIGINT, &earlier_int_, nullptr);
  sem_post(&signalled);
}

}  // namespace skeg::detail
