#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <skeg/model/duration.hpp>
#include <skeg/model/key.hpp>
#include <skeg/model/kind.hpp>

namespace skeg::detail {

/// What one pass did, for people. It names objects, and holds none of their content.
struct PassReport {
  enum class Result { done, waiting, again, failed, threw, timed_out, skipped };

  struct Write {
    std::string what{};  ///< "patch deployments.apps shop/web"
    int code = 0;        ///< 0 if no reply came.
  };

  /// Reads and writes past this many are left out, but never all reads of Secrets.
  static constexpr std::size_t most_listed = 32;

  std::string id{};
  std::string controller{};
  const Resource* resource = nullptr;
  Key key{};
  std::string uid{};
  std::int64_t generation = 0;
  std::string cause{};  ///< "configmaps shop/theme changed"
  std::chrono::system_clock::time_point started{};
  Duration queued_for{};

  // Set when it ends.
  Duration took{};
  bool cleanup = false;
  Result result = Result::skipped;
  std::string reason{};
  std::string message{};
  std::optional<Duration> timer{};
  std::vector<std::string> reads{};
  std::vector<Write> writes{};
};

/// Follows passes, for metrics, traces and diagnostics. Both calls come on the pass's own thread, under no lock.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void pass_started(const PassReport& /*report*/) {}
  virtual void pass_ended(const PassReport& report) = 0;
  /// The object was deleted or left the selection. Comes under the lock of the caches, so it must be brief.
  virtual void object_gone(const std::string& /*controller*/, const Key& /*key*/) {}
};

}  // namespace skeg::detail
