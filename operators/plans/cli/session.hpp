#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include <skeg/client/client.hpp>

#include "plans/api/types.hpp"
#include "plans/package/resolver.hpp"

namespace skeg::plans::cli {

/// The flags that every verb takes.
struct GlobalOptions {
  std::string namespace_{};
  std::string kubeconfig{};
  std::string context{};
  std::string home{};
  std::string request_timeout{};
  bool validate_install = true;
  int verbosity = 0;
};

/// Reads "90", "90s", "1.5h" or "1h30m". Throws `UsageError`, which names `flag`.
std::chrono::milliseconds parse_duration(const std::string& text, const std::string& flag);

/// What the global flags lead to. Nothing is read or sent until a verb asks.
class Session {
 public:
  GlobalOptions options{};

  /// For a cluster that may lack the CRDs. The server's warnings are printed, unless `on_warning` takes them.
  Client connect(std::function<void(std::string_view)> on_warning = {}) const;

  /// For a cluster that serves them.
  const Client& client();

  std::filesystem::path home() const;

  /// Looks names up in this repository, or in the current one.
  Resolver resolver(const std::string& repository) const;

  /// Throws if there is none.
  Instance instance(const std::string& name);

  /// The OperatorVersion that an Instance names, in whichever namespace that is.
  std::optional<OperatorVersion> version_of(const Instance& instance);

 private:
  std::optional<Client> client_;
};

}  // namespace skeg::plans::cli
