#pragma once

#include <chrono>
#include <optional>

#include <skeg/model/duration.hpp>

namespace skeg::detail {

/// How an attempt went wrong.
struct Setback {
  enum class Type {
    status,    ///< The server answered with `code`.
    not_sent,  ///< The request never left.
    lost,      ///< It left, and no whole reply came.
    lasting,   ///< Such as a certificate that is not trusted.
  };

  Type type{};
  int code{};
  std::optional<std::chrono::seconds> retry_after{};
};

/// Decides whether and when one call is sent again. No I/O.
class RetryPolicy {
 public:
  /// A call is `repeatable` if carrying it out twice does no harm.
  RetryPolicy(int retries, bool repeatable, Instant deadline)
      : retries_(retries), repeatable_(repeatable), deadline_(deadline) {}

  /// When to send it again; nothing if the call fails with this setback. `jitter` is from 0 to 1.
  std::optional<Instant> next(const Setback& setback, Instant now, double jitter);

 private:
  bool may_repeat(const Setback& setback) const;

  int retries_;
  bool repeatable_;
  Instant deadline_;
  int failures_ = 0;
  int deferrals_ = 0;
};

}  // namespace skeg::detail
