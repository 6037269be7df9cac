#pragma once

#include <mutex>
#include <stop_token>
#include <string>

#include <skeg/client/client.hpp>

namespace skeg::detail {

inline std::string fingerprint_secret_name(const std::string& operator_name) {
  return operator_name + "-fingerprint-key";
}

/// The key that an operator's replicas share, in a Secret of the client's namespace. The first to need it makes it.
/// Thread-safe.
class FingerprintKey {
 public:
  FingerprintKey(const Client& client, const std::string& operator_name,
                 Duration refresh_period = std::chrono::minutes{1});

  /// Throws only if it has never had the key. A Secret that has gone is put back.
  std::string get(const std::stop_token& stop);

 private:
  std::string read_or_store(const Client& secrets, const std::string& known) const;

  const Client secrets_;
  const std::string name_;
  const Duration refresh_period_;
  std::mutex mutex_;
  std::string key_;
  Instant read_at_{};
};

}  // namespace skeg::detail
