#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include <skeg/control/pass.hpp>
#include <skeg/control/sha256.hpp>

#include "tenancy/expansion.hpp"

namespace skeg::bundles {

/// Digests of the ConfigMaps and Secrets that containers take their environment from, for one pass.
class ConfigHasher {
 public:
  /// The values that it remembers are added to `kept`.
  ConfigHasher(const PassBase& pass, Access access, tenancy::Expansion& kept)
      : pass_(pass), access_(std::move(access)), kept_(kept) {}

  /// A fingerprint if a Secret has a part in it, unless the Pods have Smith's digest of the same values in `stored`.
  /// Otherwise that digest, to the bit. Throws `Failure` for a missing source.
  std::string hash_of(const Json& pod_spec, const std::string& stored);

  /// To be told of each object that the pass applies.
  void applied(const Object& object);

  /// Whether the pass changed a source after hashing it. Its own writes wake nobody, so it has to run again.
  bool is_outdated() const { return outdated_; }

 private:
  struct Source {
    std::string version{};
    std::map<std::string, std::string> values{};
  };

  struct Content {
    Sha256 digest;
    bool is_secret = false;
  };

  const std::optional<Source>& source(const std::string& kind, const std::string& name);
  void add(Content& content, const std::string& kind, const Json& selector, bool one_key);

  const PassBase& pass_;
  Access access_;
  tenancy::Expansion& kept_;
  std::map<std::pair<std::string, std::string>, std::optional<Source>> sources_;
  bool outdated_ = false;
};

}  // namespace skeg::bundles
