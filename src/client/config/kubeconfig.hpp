#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <skeg/client/config.hpp>

#include "support/system/environment.hpp"
#include "support/text/config_node.hpp"

namespace skeg::detail {

/// The merge of kubeconfig files. The first file to define a name, or the current context, wins with its whole entry.
/// An entry is checked only when it is used, so a broken one does not spoil the others.
class Kubeconfig {
 public:
  Kubeconfig() = default;
  Kubeconfig(const Kubeconfig&) = delete;
  Kubeconfig& operator=(const Kubeconfig&) = delete;

  /// Merges in the text of the file at `path`, which is not opened. Throws `ConfigError`.
  void add(std::string_view text, const std::filesystem::path& path);

  const std::string& current_context() const { return current_context_; }
  std::vector<std::string> context_names() const;
  /// "kubeconfig a:b", to begin an error; empty before the first `add`.
  const std::string& source() const { return source_; }

  /// The settings of a context, with absolute paths. The namespace is empty if it names none. Throws `ConfigError`.
  Config resolve(const std::string& context_name) const;

 private:
  struct Entry {
    ConfigNode node;
    /// Of the file that defined it, which is where its relative paths start.
    std::filesystem::path folder;
  };
  using Entries = std::map<std::string, Entry>;

  static void merge(Entries& into, const ConfigNode& list, std::string_view member,
                    const std::filesystem::path& folder);
  const Entry& named_by(const Entry& context, std::string_view member, const Entries& entries) const;

  /// What the entries point into.
  std::deque<Json> documents_;
  Entries clusters_;
  Entries users_;
  Entries contexts_;
  std::string current_context_;
  std::string source_;
};

/// What `load_config` looks at besides its argument.
struct Surroundings {
  Environment environment = process_environment;
  std::filesystem::path service_account = "/var/run/secrets/kubernetes.io/serviceaccount";
};

Config load_config(const ConfigSource& source, const Surroundings& surroundings);

}  // namespace skeg::detail
