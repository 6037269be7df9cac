#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "cache/reflector.hpp"

namespace skeg::detail {

/// Finds out whether another cluster answers, and tells a sink as if that were a list without objects. It asks at the
/// start, while the cluster is failing, and when there is reason for doubt, so a healthy cluster gets no requests.
class ClusterProbe {
 public:
  ClusterProbe(Client client, std::shared_ptr<LoopThread> thread, Backoff backoff);
  ~ClusterProbe() { task_.stop(); }
  ClusterProbe(const ClusterProbe&) = delete;
  ClusterProbe& operator=(const ClusterProbe&) = delete;

  /// Once. `sink` must last until `stop`.
  void start(ReflectorSink& sink);
  void stop();

  // The rest is for any thread.

  /// Asks the cluster now.
  void check();

  /// Makes a pass's call. A silence while it waits is a reason to ask.
  Reply attend(const std::function<Reply()>& call);

  /// Fires if the cluster is found not to answer, so that no worker waits for it any longer.
  std::stop_token outage();

 private:
  Instant advance();
  Instant next_question();
  void conclude(const std::exception_ptr& failure);

  const Client client_;
  const Backoff backoff_;
  ReflectorSink* sink_ = nullptr;
  unsigned failures_ = 0;
  bool is_reachable_ = false;
  Instant retry_at_ = Instant::max();
  Instant asked_at_{};
  Instant::duration last_answer_took_{};

  std::atomic<bool> check_wanted_ = false;
  std::atomic<bool> is_attending_ = false;
  std::atomic<int> calls_ = 0;
  std::atomic<Instant> last_heard_{};

  std::mutex mutex_;
  std::stop_source outage_;

  const std::shared_ptr<LoopThread> thread_;
  LoopThread::Task task_;
  std::optional<BackgroundCall> request_;  // It wakes the task, and so is declared after it.
};

}  // namespace skeg::detail
