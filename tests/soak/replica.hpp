#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <skeg/testing/cluster.hpp>
#include <skeg/testing/relay.hpp>

#include "net/socket.hpp"
#include "soak/inspection.hpp"
#include "support/deployed.hpp"

namespace skeg::soak {

/// One process of an operator, with what its Pod would have: a network, a token file, and a successor when it ends.
class Replica {
 public:
  /// `folder` takes its log whenever it ends.
  Replica(const testing::Cluster& cluster, const Workload& workload, test::Installation installation, int index,
          const std::filesystem::path& folder);
  ~Replica();
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  const std::string& name() const { return name_; }
  testing::Relay& network() { return relay_; }
  const testing::Process& process() const;

  void start();
  /// Returns once its caches are full.
  void await_start() const;
  /// Waits for its end, after a signal. Throws `Error` unless it exits with `code`.
  void await_end(int code);

  /// Puts a new token in its file, and revokes the one before.
  void rotate_token();

  /// Whether it has ended unasked or has a broken watch, and whether the server still takes its last revoked token.
  Problems problems() const;
  /// How many passes the present process has run, by its metrics.
  long passes() const;

 private:
  Ref token_anchor(int number) const;
  void save_log() const;

  const testing::Cluster& cluster_;
  Api admin_;
  test::Installation installation_;
  std::string name_;
  std::filesystem::path token_file_;
  std::filesystem::path log_file_;
  testing::Relay relay_;
  // Bound but not listening, which keeps the ports from one process to the next.
  detail::Descriptor metrics_port_ = detail::bind_socket("127.0.0.1:0");
  detail::Descriptor webhook_port_ = detail::bind_socket("127.0.0.1:0");
  std::vector<std::string> command_;
  testing::ProcessOptions options_;
  int tokens_ = 0;
  std::string token_;
  std::string revoked_token_;
  std::optional<testing::Process> process_;
};

}  // namespace skeg::soak
