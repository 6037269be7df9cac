#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>

#include "client/auth/credentials.hpp"
#include "client/requests/call.hpp"
#include "client/requests/retry.hpp"

namespace skeg::detail {

class Exchange;
class LoopThread;
class NetFailure;
class Pool;
struct View;

/// Carries out one call that is complete: its rate limit, credentials, attempts and retries. Throws as `send` does.
class CallDriver {
 public:
  /// The client and the call must outlive it. With `on_progress` it is driven by `advance` on a watch thread, under
  /// whose loop's lock that function is called.
  CallDriver(const Client& client, const Call& call, std::function<void()> on_progress = {});
  ~CallDriver();
  CallDriver(const CallDriver&) = delete;
  CallDriver& operator=(const CallDriver&) = delete;

  /// Waits for the reply.
  Reply run();

  /// Does what can be done now. If that gives nothing, call it again on progress, on a stop, or when it is `due`.
  std::optional<Reply> advance();
  Instant due() const { return due_; }

 private:
  /// An attempt that failed: what to throw if it is the last, and what the retry policy needs to know.
  struct Miss {
    std::exception_ptr error{};
    Setback setback{};
    bool blames_credentials{};
  };

  bool has_turn();
  bool has_identity();
  void begin_attempt();
  bool has_run_out();
  std::optional<Miss> end_attempt(bool answered, Reply& reply);
  void plan_retry(const Miss& miss);
  void report() const;
  void keep_bare_message(std::string& body) const;

  Pool& pool() const;
  int retries() const;
  bool may_have_landed(bool sent) const;
  const char* doubt(bool sent) const;
  Miss transport_miss(const std::string& cause, bool sent, bool lasting) const;
  Miss timed_out() const;
  Miss broken(const NetFailure& failure) const;
  Miss refused(std::string_view body) const;

  const Client& client_;
  const View& view_;
  const Call& call_;
  const std::function<void()> on_progress_;
  const std::string target_;
  const Instant started_ = now();
  const Instant deadline_;
  RetryPolicy policy_;
  bool first_ = true;
  bool refreshed_ = false;
  Instant due_{};

  // Of the attempt.
  bool turn_reserved_ = false;
  Credentials::Ticket ticket_;
  std::shared_ptr<const Identity> identity_;
  Instant sent_at_{};
  std::unique_ptr<Exchange> exchange_;
};

/// A thread for a client's background calls and streams, which runs for as long as somebody holds it. Share it where
/// nothing on it waits: of two threads, one would read for the other, and have to wake it for every event.
std::shared_ptr<LoopThread> shared_watch_thread(const Client& client);
std::shared_ptr<LoopThread> own_watch_thread(const Client& client);

/// A call for a thread that must not wait. It passes through no interceptor.
class BackgroundCall {
 public:
  BackgroundCall(Client client, Call call, std::function<void()> on_progress);

  const Call& call() const { return call_; }
  std::optional<Reply> advance() { return driver_.advance(); }
  Instant due() const { return driver_.due(); }

 private:
  const Client client_;
  const Call call_;
  CallDriver driver_;
};

}  // namespace skeg::detail
