#include "testing/kubelet/node_server.hpp"

#include <algorithm>
#include <chrono>
#include <sstream>

#include <skeg/client/log.hpp>
#include <skeg/model/error.hpp>
#include <skeg/model/time.hpp>

#include "client/pods/channels.hpp"
#include "support/sleep.hpp"
#include "support/text/json.hpp"
#include "testing/http_caller.hpp"
#include "testing/kubelet/pod_status.hpp"
#include "testing/kubelet/session.hpp"

namespace skeg::detail {
namespace {

using testing::LogLine;

HttpServerOptions node_server_options() {
  constexpr Duration unhurried = std::chrono::days{7};
  // The API server takes the certificate on trust, as it was given no authority for kubelets.
  return {.tls = make_serving_certificate(make_authority({.common_name = "skeg-node-ca"}),
                                          {.common_name = node_name, .hosts = {node_address}}),
          .max_head = std::size_t{1} << 20U,  // A command is part of the URL.
          .io_timeout = unhurried,
          .max_connections = 4096};
}

HttpResponse refuse(int code, std::string message) { return {.status = code, .body = std::move(message)}; }

/// Runs `serve` on the upgraded connection, and ends that in good order.
HttpResponse upgrade_to(const HttpRequest& request, std::function<void(PodSession&)> serve) {
  if (!PodSession::can_accept(request)) {
    return refuse(400, "the kubelet stand-in serves no terminal, and forwards ports only with v4.channel.k8s.io");
  }
  return {.take_over = [&request, serve = std::move(serve)](Connection& connection) {
    try {
      const auto session = PodSession::accept(connection, request);
      serve(*session);
      session->finish();
    } catch (const Disconnected&) {
      Log{}.debug("a connection to the kubelet stand-in has ended");
    }
  }};
}

std::vector<std::string> segments_of(const std::string& path) {
  std::vector<std::string> segments;
  std::istringstream text{path};
  for (std::string segment; std::getline(text, segment, '/');) {
    if (!segment.empty()) segments.push_back(std::move(segment));
  }
  return segments;
}

std::string printed(const LogLine& line, bool timestamps) {
  if (!timestamps) return line.text + "\n";
  std::string time = MicroTime{line.time}.str();
  time.insert(time.size() - 1, "000");  // a kubelet writes nine decimal places
  return format("{} {}\n", time, line.text);
}

std::chrono::system_clock::time_point earliest_wanted(const HttpRequest& head) {
  if (const auto time = head.parameter("sinceTime"); !time.empty()) return Time::parse(time).point();
  const std::string seconds{head.parameter("sinceSeconds")};
  if (seconds.empty()) return std::chrono::system_clock::time_point::min();
  return std::chrono::system_clock::now() - Duration{std::chrono::seconds{std::stoll(seconds)}}.value();
}

std::size_t count_in(const HttpRequest& head, const std::string& name) {
  const std::string text{head.parameter(name)};
  return text.empty() ? SIZE_MAX : std::stoull(text);
}

Json ending_for(int exit_code) {
  if (exit_code == 0) return {{"status", "Success"}};
  const Json cause{{"reason", "ExitCode"}, {"message", std::to_string(exit_code)}};
  return {{"status", "Failure"},
          {"reason", "NonZeroExitCode"},
          {"message", format("exit code {}", exit_code)},
          {"details", {{"causes", Json::array({cause})}}}};
}

}  // namespace

struct NodeServer::Request {
  const HttpRequest& head;
  const testing::ContainerRef container;
  HttpCaller api;

  /// Null if it has gone.
  Json pod() {
    const Key& key = container.pod;
    if ((key.namespace_ + key.name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string::npos) {
      return {};
    }
    const RawReply reply =
        api.fetch({.target = format("/api/v1/namespaces/{}/pods/{}", key.namespace_, key.name)}, head.stop);
    return reply.status == 200 ? Json::parse(reply.body) : Json{};
  }

  /// Whether the container's status has a member such as "/state/running".
  bool container_has(const char* pointer) {
    Json found = pod();
    for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
      for (const Json& status : found["status"][list]) {
        if (status.at("name") == container.name) return status.contains(Json::json_pointer{pointer});
      }
    }
    return false;
  }
};

NodeServer::NodeServer(Config admin, testing::KubeletOptions options)
    : admin_(std::move(admin)),
      options_(std::move(options)),
      server_(node_server_options(), [this](const HttpRequest& request) { return answer(request); }) {}

HttpResponse NodeServer::answer(const HttpRequest& http) const try {
  const std::vector<std::string> path = segments_of(http.path);
  const std::string what = path.size() < 3 ? "" : path[0];
  if (what != "containerLogs" && what != "exec" && what != "portForward") {
    return refuse(404, "the kubelet stand-in serves only logs, exec and port-forward");
  }
  const std::shared_ptr<Request> request{new Request{.head = http,
                                                     .container = {{path[1], path[2]}, path.size() > 3 ? path[3] : ""},
                                                     .api = {admin_.server, admin_.tls}}};
  if (what == "containerLogs") return serve_logs(request);
  return what == "exec" ? serve_exec(request) : serve_port(request);
} catch (const Error& error) {
  return refuse(500, error.what());
}

HttpResponse NodeServer::serve_logs(const std::shared_ptr<Request>& request) const {
  if (!request->container_has("/lastState/terminated")) {
    const std::string which =
        format("container \"{}\" in pod \"{}\"", request->container.name, request->container.pod.name);
    if (request->head.parameter("previous") == "true") return refuse(400, which + " has no previous run");
    if (!request->container_has("/state") || request->container_has("/state/waiting")) {
      return refuse(400, which + " is waiting to start");
    }
  }
  return {.stream = [this, request](const HttpWrite& write) {
    try {
      return write_logs(*request, write);
    } catch (const Error&) {
      if (request->head.stop.stop_requested()) return false;
      throw;
    }
  }};
}

bool NodeServer::write_logs(Request& request, const HttpWrite& write) const {
  const HttpRequest& head = request.head;
  const bool previous = head.parameter("previous") == "true";
  const bool follow = head.parameter("follow") == "true" && !previous;
  const auto earliest = earliest_wanted(head);
  std::size_t bytes_left = count_in(head, "limitBytes");
  std::optional<std::size_t> next_line;
  for (bool more = true; more && bytes_left > 0;) {
    // Asked before the lines, so that none is lost that came just before the end.
    more = follow && request.container_has("/state/running");
    const std::vector<LogLine> lines = options_.logs({.container = request.container, .previous = previous});
    if (!next_line) next_line = lines.size() - std::min(lines.size(), count_in(head, "tailLines"));
    std::string text;
    for (std::size_t& i = *next_line; i < lines.size(); ++i) {
      if (lines[i].time >= earliest) text += printed(lines[i], head.parameter("timestamps") == "true");
    }
    text.resize(std::min(text.size(), bytes_left));
    bytes_left -= text.size();
    if (!write(text)) return false;
    if (more) sleep_until(now() + std::chrono::milliseconds{100}, head.stop);
    if (head.stop.stop_requested()) return false;
  }
  return true;
}

HttpResponse NodeServer::serve_exec(const std::shared_ptr<Request>& request) const {
  if (!request->container_has("/state/running")) {
    return refuse(500, format("container \"{}\" is not running", request->container.name));
  }
  std::vector<std::string> command;
  for (const auto& [name, value] : request->head.query) {
    if (name == "command") command.push_back(value);
  }
  return upgrade_to(request->head, [this, container = request->container, command](PodSession& session) {
    Json ending;
    try {
      ending = ending_for(options_.exec(container, command, session));
    } catch (const std::exception& error) {
      ending = {{"status", "Failure"}, {"reason", "InternalError"}, {"code", 500}, {"message", error.what()}};
    }
    session.send(channel::status, json_text(ending));
  });
}

HttpResponse NodeServer::serve_port(const std::shared_ptr<Request>& request) const {
  const HttpRequest& head = request->head;
  if (request->pod()["status"]["phase"] != "Running") return refuse(500, "the pod is not running");
  if (head.query.count("port") > 1 || head.parameter("port").find(',') != std::string::npos) {
    return refuse(400, "the kubelet stand-in forwards one port a connection");
  }
  const auto port = static_cast<std::uint16_t>(count_in(head, "port"));
  return upgrade_to(head, [this, pod = request->container.pod, port](PodSession& session) {
    session.send(channel::port_data, port_prefix(port));
    session.send(channel::port_error, port_prefix(port));
    try {
      options_.port(pod, port, session);
    } catch (const std::exception& error) {
      session.send(channel::port_error, format("cannot forward port {}: {}", port, error.what()));
    }
  });
}

}  // namespace skeg::detail
