#include <algorithm>
#include <atomic>
#include <future>

#include <sys/socket.h>

#include <skeg/client/log.hpp>
#include <skeg/client/pod.hpp>

#include "client/requests/call.hpp"
#include "net/link/acceptor.hpp"
#include "support/sleep.hpp"

namespace skeg {
namespace {

using detail::Connection;
using detail::Instant;

// One local connection and its stream to the Pod.
class Splice {
 public:
  Splice(Connection& local, const Client& client, const Key& pod, std::uint16_t port, Duration linger)
      : local_(local),
        linger_(linger),
        client_(client.with_stop_token(done_.get_token())),
        stream_(client_, pod, port, {.max_bytes = std::size_t{1} << 20U, .idle_timeout = std::chrono::hours::max()}) {}

  /// True if the Pod closed the connection and all that it said was passed on, and false if the local side left.
  bool run() {
    auto uploading = std::async(std::launch::async, [this] { until_done(&Splice::upload); });
    until_done(&Splice::download);
    uploading.get();
    return complete_;
  }

 private:
  // Whichever direction ends first, for any reason, ends the other.
  void until_done(void (Splice::*direction)()) {
    std::exception_ptr failure;
    try {
      (this->*direction)();
    } catch (...) {
      failure = std::current_exception();
    }
    if (done_.request_stop() && failure) std::rethrow_exception(failure);
  }

  void download() {
    while (const auto bytes = stream_.read()) {
      silent_since_ = Instant::max();
      if (!local_.write(*bytes, Instant::max(), detail::stop_token_of(client_))) return;
      silent_since_ = detail::now();
    }
    complete_ = true;
  }

  void upload() {
    // If the stream has ended, `download` will say how.
    while (local_.await_input(Instant::max(), done_.get_token())) stream_.write(local_.take());
    const std::optional<detail::NetFailure> ending = local_.ending();
    if (!ending || ending->kind() != detail::NetFailure::Kind::closed) return;
    // The local side has closed, or only finished sending. The Pod cannot be told the latter, so wait for its silence.
    const Instant finished = detail::now();
    while (!done_.stop_requested()) {
      const Instant until = std::clamp(silent_since_.load(), finished, detail::now()) + linger_.value();
      if (detail::now() >= until) break;
      detail::sleep_until(until, done_.get_token());
    }
  }

  Connection& local_;
  const Duration linger_;
  std::stop_source done_;
  std::atomic<Instant> silent_since_{};
  bool complete_ = false;
  const Client client_;
  PortStream stream_;
};

void forward(Connection& local, const Client& client, const Key& pod, std::uint16_t port,
             const PortForwardOptions& options) {
  // So that the local program sees a failure, and not a reply that merely ended early.
  local.reset_on_close(true);
  try {
    if (!Splice{local, client, pod, port, options.linger}.run()) return;
    local.reset_on_close(false);
    local.linger(detail::now() + options.linger.value());
  } catch (const Cancelled&) {
    return;
  } catch (const std::exception& failure) {
    if (!options.on_error) return Log{}.warning("{}", failure.what());
    const auto* const error = dynamic_cast<const Error*>(&failure);
    error != nullptr ? options.on_error(*error) : options.on_error(Error{failure.what()});
  }
}

}  // namespace

struct PortForward::State {
  State(const Client& client, const Key& pod, std::uint16_t port, const PortForwardOptions& options)
      : acceptor(detail::listen_on("127.0.0.1:" + std::to_string(options.local_port), SOMAXCONN), {},
                 [=, client = client.with_stop_token(stop.get_token())](Connection& local) {
                   forward(local, client, pod, port, options);
                 }) {}
  ~State() { stop.request_stop(); }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  std::stop_source stop;
  detail::Acceptor acceptor;
};

PortForward::PortForward(const Client& client, const Key& pod, std::uint16_t port, const PortForwardOptions& options)
    : state_(std::make_unique<State>(client, pod, port, options)) {}

PortForward::~PortForward() = default;
PortForward::PortForward(PortForward&&) noexcept = default;
PortForward& PortForward::operator=(PortForward&&) noexcept = default;

std::uint16_t PortForward::local_port() const { return state_->acceptor.port(); }

}  // namespace skeg
