#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "net/server/certificates.hpp"

namespace skeg::detail {

/// A serving certificate with an authority of its own, whose key was dropped after signing.
struct IssuedCertificate {
  std::string authority{};
  KeyPair pair{};
  std::vector<std::string> hosts{};
  std::chrono::system_clock::time_point expires{};
};

/// What the replicas share.
struct SharedCertificates {
  std::optional<IssuedCertificate> newest{};
  std::optional<IssuedCertificate> previous{};

  /// The authorities of both, which is what every `caBundle` must hold.
  std::string bundle() const;
};

struct RotationPolicy {
  /// A certificate is replaced when a third of this is left.
  Duration lifetime = std::chrono::days{365};
  /// How long every API server gets to notice a new `caBundle`.
  Duration settle = std::chrono::minutes{1};
};

/// One replica's decisions about the shared certificates, with no I/O. A renewal is a single write, which adds a
/// certificate beside the one in use; each replica then moves over once it has seen the new authority published.
class Rotation {
 public:
  using WallTime = std::chrono::system_clock::time_point;

  /// What to issue as the newest, and what to keep beside it.
  struct Renewal {
    std::vector<std::string> hosts{};
    std::optional<IssuedCertificate> previous{};
  };

  /// `hosts` are the names by which the API server reaches this replica.
  Rotation(std::vector<std::string> hosts, RotationPolicy policy);

  /// Nothing if `stored` will do.
  std::optional<Renewal> renewal(const SharedCertificates& stored, WallTime time) const;

  /// These are in the Secret. They must have a newest.
  void adopt(SharedCertificates stored);
  const SharedCertificates& certificates() const { return certificates_; }

  /// Every `caBundle` was seen to hold the bundle of the adopted certificates.
  void published(WallTime time);

  /// Which of the adopted certificates to present.
  const IssuedCertificate& serving(WallTime time) const;

  /// The first moment after `time` at which one of the answers above changes by itself.
  WallTime next_change(WallTime time) const;

 private:
  bool covers_hosts(const IssuedCertificate& certificate) const;
  WallTime renewal_time(const IssuedCertificate& certificate) const;
  WallTime handover_time() const;

  std::vector<std::string> hosts_;
  RotationPolicy policy_;
  SharedCertificates certificates_;
  std::optional<WallTime> published_at_;
};

}  // namespace skeg::detail
