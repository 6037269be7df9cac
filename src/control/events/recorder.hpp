#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include <skeg/client/client.hpp>

#include "control/events/series.hpp"

namespace skeg::detail {

/// Sends Events from a thread of its own, so that a pass neither waits for one nor fails with it.
class EventRecorder {
 public:
  /// `instance` tells replicas apart.
  EventRecorder(Client client, std::string instance) : client_(std::move(client)), instance_(std::move(instance)) {}

  /// `allowed` is asked just before each write.
  void record(const Occurrence& occurrence, std::function<bool()> allowed);

  /// Writes what is still waiting, until the deadline at most, and ends the thread.
  void stop(Instant deadline);

 private:
  void run(const std::stop_token& stop);
  EventSeries::Result send_one(const EventSeries::Write& write, const Client& client);

  Client client_;
  std::string instance_;
  std::string logged_failure_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  EventSeries series_;
  std::uint64_t recorded_ = 0;
  bool flushing_ = false;
  bool writing_ = false;
  std::jthread thread_;  // Started by the first Event.
};

}  // namespace skeg::detail
