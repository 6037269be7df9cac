#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "client/transport/liveness.hpp"
#include "support/system/descriptor.hpp"

namespace skeg::detail {

class Exchange;

/// The I/O thread of a client, which carries out exchanges and runs nothing else. Safe to use from any thread.
class Transport {
 public:
  /// `multiplexed` is a guess at whether the server speaks HTTP/2, for the time until it has answered.
  Transport(PingTimes times, const std::string& ping_url, bool multiplexed);
  ~Transport();
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  void start(std::shared_ptr<Exchange> exchange) { post({Command::Type::start, std::move(exchange)}); }
  void resume(std::shared_ptr<Exchange> exchange) { post({Command::Type::resume, std::move(exchange)}); }
  void cancel(std::shared_ptr<Exchange> exchange) { post({Command::Type::cancel, std::move(exchange)}); }
  /// Cancels, and stops using its connection if that has been silent ever since.
  void time_out(std::shared_ptr<Exchange> exchange) { post({Command::Type::time_out, std::move(exchange)}); }

  /// Whether the last reply came over HTTP/2, whose connections can be pinged.
  bool multiplexed() const { return multiplexed_; }
  void set_multiplexed(bool multiplexed) { multiplexed_ = multiplexed; }

 private:
  struct Command {
    enum class Type { start, resume, cancel, time_out, quit };

    Type type{};
    std::shared_ptr<Exchange> exchange{};
  };

  void post(Command command);
  void run(PingTimes times, const std::string& ping_url);

  std::atomic<bool> multiplexed_;
  // A pipe, with a byte in it while commands_ is not empty.
  Descriptor wake_reader_;
  Descriptor wake_writer_;
  std::mutex mutex_;
  std::vector<Command> commands_;
  std::thread thread_;
};

}  // namespace skeg::detail
