#pragma once

#include <cstdint>
#include <memory>

#include <skeg/client/config.hpp>
#include <skeg/testing/kubelet.hpp>

#include "net/server/http_server.hpp"

namespace skeg::detail {

class PodSession;

/// What a kubelet serves to the API server: logs, exec and port-forward, all from callbacks.
class NodeServer {
 public:
  NodeServer(Config admin, testing::KubeletOptions options);

  std::uint16_t port() const { return server_.port(); }

 private:
  struct Request;

  HttpResponse answer(const HttpRequest& http) const;
  HttpResponse serve_logs(const std::shared_ptr<Request>& request) const;
  HttpResponse serve_exec(const std::shared_ptr<Request>& request) const;
  HttpResponse serve_port(const std::shared_ptr<Request>& request) const;
  bool write_logs(Request& request, const HttpWrite& write) const;

  const Config admin_;
  const testing::KubeletOptions options_;
  HttpServer server_;
};

}  // namespace skeg::detail
