#include "net/server/http_server.hpp"

#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>
#include <utility>

// cpp-httplib only reads and writes messages here. Its own sockets can neither bound a slow request nor be stopped at
// once, so ours carry the bytes and the TLS. It gets another namespace, as a program may use another build of it too.
#undef CPPHTTPLIB_BROTLI_SUPPORT
#undef CPPHTTPLIB_OPENSSL_SUPPORT
#undef CPPHTTPLIB_USE_NON_BLOCKING_GETADDRINFO
#undef CPPHTTPLIB_ZLIB_SUPPORT
#undef CPPHTTPLIB_ZSTD_SUPPORT
#define httplib skeg_httplib
#include <httplib.h>

#include <skeg/client/log.hpp>
#include <skeg/model/error.hpp>

#include "net/server/acceptor.hpp"

namespace skeg::detail {
namespace {

constexpr std::size_t max_head = std::size_t{64} << 10;

/// One request and its reply on a connection.
class Exchange final : public httplib::Stream {
 public:
  Exchange(Connection& connection, std::uint64_t number, const HttpServerOptions& options)
      : connection_(connection), timeout_(options.io_timeout.value()), deadline_(now() + timeout_) {
    request_.peer_name = connection.peer_name();
    request_.connection = number;
    request_.stop = connection.closed();
  }

  /// The library unescapes header values, which changes any that hold a percent sign, so they are read again.
  void end_head() {
    std::string_view rest = head_;
    for (auto end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      rest.remove_prefix(end + 1);
      add_header_line(request_.headers, rest.substr(0, rest.find('\n')));
    }
    in_head_ = false;
  }

  void answer(const HttpServer::Handler& handler, const httplib::Request& from, httplib::Response& to) {
    request_.method = from.method;
    request_.target = from.target;
    request_.path = from.path;
    request_.query = {from.params.begin(), from.params.end()};
    request_.body = from.body;
    if (!guarded([&] { response_ = handler(request_); })) response_ = {.status = 500, .body = "internal error\n"};
    answered_ = true;
    if (response_.take_over) {
      guarded([&] { response_.take_over(connection_); });
      connection_.cut();
      return;
    }
    to.status = response_.status;
    for (const auto& [name, value] : response_.headers) to.set_header(name, value);
    if (!response_.stream) {
      to.set_content(std::move(response_.body), response_.content_type);
      return;
    }
    to.set_chunked_content_provider(response_.content_type, [this](std::size_t, httplib::DataSink& sink) {
      const auto write = [&](std::string_view piece) {
        return piece.empty() || sink.write(piece.data(), piece.size());
      };
      bool complete = false;
      guarded([&] { complete = response_.stream(write); });
      if (complete) sink.done();
      return complete;
    });
  }

  /// False if the library refused the request itself.
  bool answered() const { return answered_; }

  ssize_t read(char* data, std::size_t size) override {
    if (now() >= deadline_ || head_.size() > max_head) return -1;
    const auto count = connection_.read(data, size, deadline_);
    if (in_head_) head_.append(data, count);
    return count > 0 ? static_cast<ssize_t>(count) : -1;
  }
  ssize_t write(const char* data, std::size_t size) override {
    return connection_.write({data, size}, now() + timeout_) ? static_cast<ssize_t>(size) : -1;
  }
  bool is_readable() const override { return false; }
  bool wait_readable() const override { return true; }
  bool wait_writable() const override { return true; }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  socket_t socket() const override { return INVALID_SOCKET; }
  time_t duration() const override { return 0; }

 private:
  bool guarded(const std::function<void()>& action) const {
    try {
      action();
      return true;
    } catch (const std::exception& error) {
      Log().with("path", request_.path).error("cannot answer a request: {}", error.what());
    } catch (...) {
      Log().with("path", request_.path).error("cannot answer a request: unknown exception");
    }
    return false;
  }

  Connection& connection_;
  const std::chrono::nanoseconds timeout_;
  const Instant deadline_;
  std::string head_;
  bool in_head_ = true;
  bool answered_ = false;
  HttpRequest request_;
  HttpResponse response_;
};

/// The library's hooks take no context, but each connection has its own thread.
thread_local Exchange* current_exchange = nullptr;

/// Undoes the library's constructor, which makes the whole process ignore SIGPIPE.
class SigpipeKeeper {
 protected:
  SigpipeKeeper() { ::sigaction(SIGPIPE, nullptr, &before_); }
  void restore_sigpipe() {
    ::sigaction(SIGPIPE, &before_, nullptr);
    lock_.unlock();
  }

 private:
  static inline std::mutex mutex_;
  std::unique_lock<std::mutex> lock_{mutex_};
  struct sigaction before_{};
};

class Protocol : SigpipeKeeper, httplib::Server {
 public:
  Protocol(HttpServer::Handler handler, std::size_t max_body) {
    restore_sigpipe();
    svr_sock_ = 0;  // Never used, but streams end early unless it is set.
    set_payload_max_length(max_body);
    // With no routes, each sound request arrives here as a 404 with its body read. A catch-all route would be a
    // std::regex, which recurses once for each character of the path.
    set_error_handler([handler = std::move(handler)](const httplib::Request& request, httplib::Response& response) {
      if (response.status != httplib::NotFound_404) return HandlerResponse::Unhandled;
      current_exchange->answer(handler, request, response);
      return HandlerResponse::Handled;
    });
    set_post_routing_handler([](const httplib::Request& request, httplib::Response& response) {
      response.headers.erase("Keep-Alive");
      if (current_exchange->answered() && request.get_header_value("Connection") != "close")
        response.headers.erase("Connection");
    });
  }

  /// True if the connection may carry another request.
  bool carry(Exchange& exchange) {
    current_exchange = &exchange;
    bool closing = false;
    const bool sent =
        process_request(exchange, "", 0, "", 0, false, closing, [&](httplib::Request&) { exchange.end_head(); });
    current_exchange = nullptr;
    return sent && !closing && exchange.answered();
  }
};

}  // namespace

class HttpServer::State {
 public:
  State(HttpServerOptions options, Handler handler)
      : options_(std::move(options)), protocol_(std::move(handler), options_.max_body) {
    if (options_.tls) set_certificate(*options_.tls);
    Descriptor listener = listen_on(options_.address, options_.backlog);
    port = port_of(listener);
    acceptor.emplace(std::move(listener), options_.max_connections, [this](Connection& connection) {
      try {
        serve(connection);
      } catch (const std::exception& error) {
        Log().error("dropped a connection: {}", error.what());
      }
    });
  }

  void set_certificate(const KeyPair& pair) {
    if (!options_.tls) throw UsageError("cannot give a certificate to a server that speaks plain HTTP");
    auto context = make_tls_context(pair, options_.client_ca);
    const std::lock_guard lock(mutex_);
    tls_ = std::move(context);
  }

  std::uint16_t port{};
  std::optional<Acceptor> acceptor;

 private:
  TlsContext tls() {
    const std::lock_guard lock(mutex_);
    return tls_;
  }

  void serve(Connection& connection) {
    const auto number = ++connections_;
    connection.idle = true;  // One that stays silent from the start must give way to others too.
    if (options_.tls && !connection.start_tls(tls(), now() + options_.io_timeout.value())) return;
    for (auto patience = options_.io_timeout; connection.await_input(now() + patience.value());
         patience = options_.idle_timeout) {
      connection.idle = false;
      Exchange exchange(connection, number, options_);
      if (!protocol_.carry(exchange)) break;
      connection.idle = true;
    }
    connection.finish();
  }

  const HttpServerOptions options_;
  Protocol protocol_;
  std::atomic<std::uint64_t> connections_ = 0;
  std::mutex mutex_;
  TlsContext tls_;
};

HttpServer::HttpServer(HttpServerOptions options, Handler handler)
    : state_(std::make_unique<State>(std::move(options), std::move(handler))) {}

HttpServer::~HttpServer() { stop(); }

std::uint16_t HttpServer::port() const { return state_->port; }
void HttpServer::set_certificate(const KeyPair& pair) { state_->set_certificate(pair); }
void HttpServer::stop(Duration grace) { state_->acceptor->stop(now() + grace.value()); }

}  // namespace skeg::detail
