#pragma once

#include <stop_token>
#include <thread>

#include <signal.h>

namespace skeg::detail {

/// While it lives, the first SIGTERM or SIGINT fires a token, and a second one ends the process at once.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  struct sigaction earlier_term_{};
  struct sigaction earlier_int_{};
  std::jthread relay_;
};

}  // namespace skeg::detail
