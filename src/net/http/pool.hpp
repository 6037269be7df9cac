#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>

#include "net/http/carrier.hpp"

namespace skeg::detail {

/// The connections to one server, on a loop of their own. It gives each transfer one that has room, and opens more as
/// they are needed. It must outlive its exchanges.
class Pool {
 public:
  /// Throws `NetFailure` if the process is out of descriptors.
  explicit Pool(PoolSettings settings);
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  const std::shared_ptr<Loop>& loop() const { return loop_; }

  /// Whether the server speaks HTTP/2. It is a guess until the first connection is open.
  bool is_multiplexed() const { return multiplexed_; }

  /// With another context, the connections that there are get no new requests.
  void set_credentials(TlsContext tls, HttpHeaders health_headers);

  /// When a connection of this pool is found dead or sick, those of `other` are distrusted too. Call before any use.
  void warn(Pool& other) { warned_ = &other; }

  // The rest is for `Exchange`, under the loop's lock.

  void start(Transfer& transfer);
  void resume(Transfer& transfer);
  void withdraw(Transfer& transfer, bool timed_out);

 private:
  void settle(Carrier& carrier);
  void settle_each(const std::function<void(Carrier&)>& change);
  void distrust_all();
  void fail_waiting(Instant since, const NetFailure& cause, bool all);
  void dispatch();
  std::size_t openings_wanted() const;
  std::size_t openings() const;

  const std::shared_ptr<Loop> loop_ = std::make_shared<Loop>();
  PoolSettings settings_;
  std::atomic<bool> multiplexed_;
  Pool* warned_ = nullptr;
  bool alarmed_ = false;
  const Carrier::OnEvent on_event_ = [this](Carrier& carrier) {
    settle(carrier);
    dispatch();
  };
  std::list<Carrier> carriers_;
  std::deque<Transfer*> waiting_;
};

}  // namespace skeg::detail
