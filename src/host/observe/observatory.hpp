#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include <skeg/host/options.hpp>

#include "control/runtime/runtime.hpp"
#include "host/observe/debug/diagnostics.hpp"
#include "host/observe/observe_spec.hpp"
#include "host/observe/probes.hpp"
#include "host/observe/scrape_guard.hpp"
#include "net/server/http_server.hpp"

namespace skeg::detail {

/// All that shows what one replica does: its probes, metrics, history, debug address and traces. What it hands out may
/// outlive it, as a stuck pass does.
class Observatory {
 public:
  Observatory(std::string name, ObserveSpec spec, const OperatorOptions& options);

  /// For `ClientOptions::on_attempt`.
  std::function<void(const Attempt&)> on_attempt() const;

  /// The view of the client for the runtime, and its observer.
  Client recorded(const Client& client) const { return recorder_->recorded(client); }
  std::shared_ptr<Observer> observer() const { return recorder_; }

  /// For elections and webhooks to report to.
  const std::shared_ptr<StandardMetrics>& metrics() const { return metrics_; }

  /// Opens the listeners, and logs their addresses. Throws `Error`, naming the flag, if one is malformed or taken.
  /// The runtime must last until `close`. The client is for asking who may read the metrics.
  void listen(const Runtime& runtime, const Client& client);

  /// True once the caches are full, and false again when the replica begins to stop.
  void set_running(bool running) { running_ = running; }

  /// Closes the listeners, and sends the traces that wait.
  void close();

 private:
  void open(const std::string& flag, const std::string& address, const std::string& what, HttpServer::Handler handler,
            std::optional<KeyPair> tls = {});
  void serve_metrics(const Runtime& runtime, const Client& client);
  void follow_certificate(HttpServer& server, KeyPair presented, const std::stop_token& stop) const;

  const std::string name_;
  const ObserveSpec spec_;
  const std::string probe_address_;
  const std::string metrics_address_;
  const std::string debug_address_;
  const bool metrics_are_secure_;
  const std::string metrics_certificate_folder_;
  const std::shared_ptr<StandardMetrics> metrics_ = std::make_shared<StandardMetrics>();
  const std::shared_ptr<PassHistory> history_;  // Null without a debug address.
  const std::shared_ptr<PassRecorder> recorder_;
  std::atomic<bool> running_ = false;
  std::optional<Probes> probes_;
  std::optional<Diagnostics> diagnostics_;
  std::optional<ScrapeGuard> scrape_guard_;
  std::list<HttpServer> servers_;
  std::jthread certificate_follower_;
};

}  // namespace skeg::detail
