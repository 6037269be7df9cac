#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "net/http/checkup.hpp"
#include "net/http/protocol.hpp"

namespace skeg::detail {

/// How a server tells whether it can do its job.
struct HealthPage {
  std::string target{};
  /// What the page holds if it cannot.
  std::string symptom{};
  /// What that means, for errors.
  std::string diagnosis{};
};

/// What the connections of a pool share.
struct PoolSettings {
  Route route{};
  bool http2 = true;
  Duration connect_timeout{};
  PingTimes ping{};
  /// It is asked for over HTTP/2, where that takes no other connection.
  std::optional<HealthPage> health{};

  /// These two change with the credentials.
  TlsContext tls{};
  HttpHeaders health_headers{};
};

/// One connection of a pool, from its opening to its end, with the transfers that it carries and the checks of its
/// health. Everything is under the loop's lock.
class Carrier final : Link::Receiver, Protocol::Owner {
 public:
  /// What its pool must act on.
  struct News {
    /// Transfers that may be started on another connection.
    std::vector<Transfer*> returned{};
    /// It was found dead or sick, so others to the same address may be too.
    bool alarm = false;
  };

  using OnEvent = std::function<void(Carrier&)>;

  /// Begins to connect. `on_event` follows each event of the loop, and may destroy it. Throws `NetFailure`.
  Carrier(const std::shared_ptr<Loop>& loop, const PoolSettings& settings, const OnEvent& on_event);
  Carrier(const Carrier&) = delete;
  Carrier& operator=(const Carrier&) = delete;

  Instant began() const { return began_; }
  bool is_open() const { return open_; }
  bool is_multiplexed() const { return multiplexed_; }
  bool is_idle() const { return transfers_.empty(); }
  bool has_room() const;
  bool is_spent() const { return failure_ || (retired_ && is_idle()); }
  const std::optional<NetFailure>& failure() const { return failure_; }
  /// When a transfer last got to the end of a reply.
  Instant last_served() const { return last_served_; }

  void start(Transfer& transfer);
  void cancel(Transfer& transfer);
  void resume(Transfer& transfer);
  /// What it carries goes on, but it takes no more.
  void retire() { retired_ = true; }
  void doubt() { checkup_.doubt(); }

  /// Draws the consequences of what has happened. Call it after each event and each of the five above.
  News settle();

 private:
  void on_open() override;
  void on_bytes(std::string_view bytes) override;
  void on_drained() override;
  void on_end(const NetFailure& cause) override;
  void on_finished(Transfer& transfer, const std::optional<NetFailure>& failure) override;
  void on_refused(Transfer& transfer) override;
  void on_broken(const NetFailure& cause) override;
  void on_timer();

  void give_back(Transfer& transfer, const NetFailure& cause);
  void end_all(const NetFailure& cause);
  void end_each(const std::function<bool(const Transfer&)>& chosen, const std::optional<NetFailure>& cause);
  void check_liveness(Instant time);
  void check_health(Instant time);
  void judge_health(bool well, const std::string& diagnosis);
  Instant health_due() const;
  Instant expiry() const;
  Instant next_due() const;

  const PoolSettings& settings_;
  const OnEvent& on_event_;
  const Instant began_ = now();
  LoopTimer timer_;
  Link link_;
  std::unique_ptr<Protocol> protocol_;
  bool multiplexed_ = false;
  bool open_ = false;
  bool retired_ = false;
  bool hung_up_ = false;
  std::optional<NetFailure> failure_;

  std::vector<Transfer*> transfers_;  // Oldest first.
  std::optional<Instant> last_started_;
  std::optional<Instant> first_served_;
  Instant last_served_{};
  News news_;

  Liveness liveness_{settings_.ping, began_};
  Checkup checkup_{settings_.ping};
  std::optional<Transfer> health_request_;
};

}  // namespace skeg::detail
