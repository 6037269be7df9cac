#include "host/observe/observatory.hpp"

#include <skeg/client/log.hpp>

#include "host/observe/debug/routes.hpp"
#include "host/observe/replies.hpp"
#include "net/server/certificate_files.hpp"

namespace skeg::detail {
namespace {

// No request to these listeners needs more. A slow one gives up its connection soon, since probes wait for one too.
constexpr std::size_t largest_body = 1024;
constexpr std::chrono::seconds time_for_a_request{5};
constexpr std::chrono::seconds certificate_poll{10};

bool is_off(const std::string& address) { return address == "0"; }

std::shared_ptr<PassRecorder> recorder_for(std::vector<std::shared_ptr<PassSink>> sinks) {
  std::erase(sinks, nullptr);
  return std::make_shared<PassRecorder>(std::move(sinks));
}

// Nobody can verify it, so its expiry would protect nothing.
KeyPair self_signed_pair(const std::string& name) {
  constexpr std::chrono::years lifetime{20};
  return make_serving_certificate(make_authority({.common_name = name + " authority", .lifetime = lifetime}),
                                  {.common_name = name, .hosts = {"localhost", "127.0.0.1"}, .lifetime = lifetime});
}

}  // namespace

Observatory::Observatory(std::string name, ObserveSpec spec, const OperatorOptions& options)
    : name_(std::move(name)),
      spec_(std::move(spec)),
      probe_address_(options.health_probe_bind_address),
      metrics_address_(options.metrics_bind_address),
      debug_address_(options.debug_bind_address),
      metrics_are_secure_(options.metrics_secure),
      metrics_certificate_folder_(options.metrics_cert_path),
      history_(is_off(debug_address_) ? nullptr : std::make_shared<PassHistory>()),
      recorder_(recorder_for({history_, spec_.make_tracer ? spec_.make_tracer() : nullptr,
                              is_off(metrics_address_) ? nullptr : metrics_})) {
  if (!metrics_are_secure_ && !metrics_certificate_folder_.empty()) {
    throw UsageError("--metrics-cert-path needs --metrics-secure");
  }
}

std::function<void(const Attempt&)> Observatory::on_attempt() const {
  if (is_off(metrics_address_)) return {};
  return [metrics = metrics_](const Attempt& attempt) { metrics->request_attempted(attempt); };
}

void Observatory::listen(const Runtime& runtime, const Client& client) {
  std::vector<ReadyCheck> checks = spec_.ready_checks;
  checks.insert(checks.begin(), {"caches", [this] { return running_.load(); }});
  probes_.emplace([&runtime] { return runtime.is_alive(); }, std::move(checks));
  open("--health-probe-bind-address", probe_address_, "probes",
       [this](const HttpRequest& request) { return probes_->answer(request); });

  for (const ControllerHealth& controller : runtime.controller_health()) metrics_->add_controller(controller.name);
  if (!is_off(metrics_address_)) serve_metrics(runtime, client);

  if (history_) diagnostics_.emplace(name_, runtime, *history_, *metrics_);
  open("--debug-bind-address", debug_address_, "diagnostics",
       [this](const HttpRequest& request) { return answer_debug(request, debug_address_, *diagnostics_); });
}

void Observatory::serve_metrics(const Runtime& runtime, const Client& client) {
  const std::string& folder = metrics_certificate_folder_;
  std::optional<KeyPair> tls;
  if (metrics_are_secure_) {
    scrape_guard_.emplace(client);
    tls = folder.empty() ? self_signed_pair(name_) : read_certificate_files("metrics", folder).pair;
  }
  const auto answer = [this, &runtime](const HttpRequest& request) {
    if (request.path != "/metrics") return line_reply(404, "this address serves /metrics");
    if (!only_reads(request)) return wrong_method();
    if (auto refusal = scrape_guard_ ? scrape_guard_->refusal(request, now()) : std::nullopt) return *refusal;
    return HttpResponse{
        .content_type = "text/plain; version=0.0.4; charset=utf-8",
        .body = metrics_->text(runtime.controller_health(), runtime.source_health()) + spec_.metrics->text()};
  };
  open("--metrics-bind-address", metrics_address_, "metrics", answer, tls);
  if (!tls || folder.empty()) return;
  certificate_follower_ = std::jthread([this, &server = servers_.back(), pair = *tls](const std::stop_token& stop) {
    follow_certificate(server, pair, stop);
  });
}

void Observatory::follow_certificate(HttpServer& server, KeyPair presented, const std::stop_token& stop) const {
  keep_reloading_certificate("metrics", certificate_poll, stop, [&] {
    KeyPair pair = read_certificate_files("metrics", metrics_certificate_folder_).pair;
    if (pair != presented) server.set_certificate(pair);
    presented = std::move(pair);
  });
}

void Observatory::open(const std::string& flag, const std::string& address, const std::string& what,
                       HttpServer::Handler handler, std::optional<KeyPair> tls) {
  if (is_off(address)) return;
  const char* scheme = tls ? "https" : "http";
  try {
    servers_.emplace_back(
        HttpServerOptions{
            .address = address, .tls = std::move(tls), .max_body = largest_body, .io_timeout = time_for_a_request},
        std::move(handler));
  } catch (const Error& error) {
    throw Error(format("{}; give {} another address, or 0 for none", error.what(), flag));
  }
  const std::string host = address.substr(0, address.rfind(':'));
  Log().info("serving {} at {}://{}:{}", what, scheme, host.empty() ? "0.0.0.0" : host, servers_.back().port());
}

void Observatory::close() {
  certificate_follower_ = {};
  servers_.clear();
  recorder_->close();
}

}  // namespace skeg::detail
