#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "client/requests/call.hpp"
#include "control/pass/report.hpp"

namespace skeg::detail {

/// One request of a pass, with its retries.
struct RequestReport {
  std::string what{};  ///< "get pods shop/web"
  std::string_view method{};
  int code = 0;  ///< 0 if no reply came.
  Duration took{};
};

/// An observer that is shown only what is safe to keep and to pass on.
class PassSink : public Observer {
 public:
  /// Comes on the pass's own thread, between its start and its end.
  virtual void request_ended(const RequestReport& /*request*/) {}

  /// The operator has stopped. A stuck pass may still end later.
  virtual void close() {}
};

/// "done", "waiting", "threw" and so on.
std::string_view name_of(PassReport::Result result);

/// Whether a pass that ended so counts as an error.
bool is_failure(PassReport::Result result);

inline double in_seconds(Duration duration) { return std::chrono::duration<double>(duration.value()).count(); }

/// Stands between the runtime and the sinks. It adds each pass's live reads to its report, bounds its text, and
/// withholds the message of a pass that used a Secret: an exception may quote any part of a value in any encoding, so
/// searching the message for the value would not do.
class PassRecorder final : public Observer, public std::enable_shared_from_this<PassRecorder> {
 public:
  static constexpr std::string_view withheld = "(message withheld, as this pass may have used a Secret)";

  explicit PassRecorder(std::vector<std::shared_ptr<PassSink>> sinks) : sinks_(std::move(sinks)) {}

  /// A view of the client whose requests are recorded.
  Client recorded(const Client& client);

  void pass_started(const PassReport& report) override;
  void pass_ended(const PassReport& report) override;
  void object_gone(const std::string& controller, const Key& key) override;

  void close();

 private:
  Reply record(Call& call, const std::function<Reply(Call&)>& next);

  const std::vector<std::shared_ptr<PassSink>> sinks_;
  // A reconciler may hand its client to another thread. Such a request counts for every pass that is running.
  std::atomic<std::uint64_t> stray_secret_requests_ = 0;
};

}  // namespace skeg::detail
