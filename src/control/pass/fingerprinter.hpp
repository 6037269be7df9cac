#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include <skeg/model/key.hpp>
#include <skeg/model/kind.hpp>

namespace skeg::detail {

/// Makes the keyed digests of `Pass::fingerprint`. Their format is stored, so it never changes.
struct Fingerprinter {
  std::function<std::string(const std::stop_token&)> key{};
  /// Objects in this namespace count as having none, so that a test gets the same digests in each of its namespaces.
  std::string nameless_namespace{};

  /// The owner's name is part of it, or a tenant could have guesses digested through an object of its own. Its UID is
  /// not, since a restore changes that.
  std::string of(const Resource& resource, const Key& owner, std::string_view text, const std::stop_token& stop) const;
};

/// The fingerprints of one pass. Empty if its controller has not declared them.
using Fingerprint = std::function<std::string(std::string_view text)>;

}  // namespace skeg::detail
