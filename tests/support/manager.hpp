#pragma once

#include <string>
#include <vector>

#include "net/socket.hpp"
#include "support/deployed.hpp"

namespace skeg::test {

/// skeg-plans as `deployed` runs it, but with webhooks that the API server can reach.
struct Manager {
  /// `flags` are for `manifests`, and `arguments` only for the process. Returns once the webhooks are called.
  Manager(const testing::Cluster& cluster, const std::vector<std::string>& flags,
          std::vector<std::string> arguments = {});

  detail::Descriptor port = detail::bind_socket("127.0.0.1:0");
  Installation installation;
  testing::Process process;
};

}  // namespace skeg::test
