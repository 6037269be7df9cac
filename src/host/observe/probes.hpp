#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "host/observe/observe_spec.hpp"
#include "net/server/http_server.hpp"

namespace skeg::detail {

/// Answers /healthz and /readyz. Thread-safe.
class Probes {
 public:
  /// Readiness checks are users' code. If they hang, they hold only this many connections, and liveness goes on.
  static constexpr int most_at_once = 8;

  Probes(std::function<bool()> is_alive, std::vector<ReadyCheck> checks)
      : is_alive_(std::move(is_alive)), checks_(std::move(checks)) {}

  HttpResponse answer(const HttpRequest& request);

 private:
  HttpResponse readiness();

  const std::function<bool()> is_alive_;
  const std::vector<ReadyCheck> checks_;
  std::atomic<int> checking_ = 0;
};

}  // namespace skeg::detail
