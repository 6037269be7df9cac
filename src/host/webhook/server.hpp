#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include <skeg/host/options.hpp>

#include "cache/change_watch.hpp"
#include "host/webhook/registration.hpp"
#include "host/webhook/rotation.hpp"
#include "host/webhook/router.hpp"

namespace skeg::detail {

struct WebhookTiming {
  RotationPolicy rotation{};
  Duration file_poll = std::chrono::seconds{10};  ///< As in controller-runtime.
};

/// One replica's webhook listener, and the upkeep of its certificate and registration. It does nothing for an operator
/// with no webhooks or no `webhook_bind_address`. Once it serves, only `stop` ends that.
class WebhookServer {
 public:
  /// No I/O. The client's namespace is the operator's own. Throws `UsageError` for what cannot work.
  WebhookServer(OperatorSpec spec, const OperatorOptions& options, const Client& client, WebhookObserver observer = {},
                WebhookTiming timing = {});
  WebhookServer(const WebhookServer&) = delete;
  WebhookServer& operator=(const WebhookServer&) = delete;
  ~WebhookServer() { stop(); }

  /// Gets a certificate, listens, and then registers. Throws what prevents that, or `Cancelled`.
  void start(const std::stop_token& stop);

  /// Lets requests under way end. The registration stays, as other replicas or the next run need it.
  void stop();

  // These three are for any thread.

  /// What `--install-crds` installs after `start`, with the present `caBundle`.
  std::vector<Json> crds() const;

  /// Whether it serves, or has nothing to serve.
  bool is_ready() const { return !enabled_ || port_ != 0; }

  /// 0 unless it serves.
  std::uint16_t port() const { return port_; }

 private:
  WebhookSite site() const;
  void set_bundle(std::string bundle);
  void present(const KeyPair& pair);
  void load_files();
  void load_secret(const Client& client);
  void reconcile(const Client& client);
  void watch(const Resource& resource, const std::string& name);
  void wake();
  void keep_up(const std::stop_token& stop);
  void poll_files(const std::stop_token& stop);

  const OperatorSpec spec_;
  const std::string address_;
  const std::string folder_;
  const bool enabled_;
  const Client client_;
  const WebhookObserver observer_;
  const WebhookTiming timing_;
  const WebhookRouter router_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  WebhookSite site_;  // Its bundle, and `woken_`, are under `mutex_`.
  bool woken_ = false;

  // After `start`, each of these belongs to one thread.
  Rotation rotation_;
  Registration registration_;
  KeyPair presented_;
  std::list<ChangeWatch> watches_;

  std::optional<HttpServer> listener_;
  std::atomic<std::uint16_t> port_ = 0;
  std::jthread upkeep_;
  std::jthread file_poller_;  // Apart from the upkeep, so that a stalled API server delays no reload.
};

}  // namespace skeg::detail
