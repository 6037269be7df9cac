#include "testing/kubelet/node_server.hpp"

#include <algorithm>
#include <chrono>

#include <skeg/client/log.hpp>
#include <skeg/model/error.hpp>
#include <skeg/model/time.hpp>

#include "client/pods/channels.hpp"
#include "support/text/json.hpp"
#include "testing/http_caller.hpp"
#include "testing/kubelet/session.hpp"

namespace skeg::detail {
namespace {

using testing::LogLine;

// Thrown before any of the reply has been written.
struct Refused {
  int code{};
  std::string message{};
};

HttpHead read_head(TlsStream& stream) {
  for (std::string bytes;; bytes += stream.read()) {
    if (auto head = parse_head(bytes)) return *std::move(head);
  }
}

std::unique_ptr<PodSession> accept_or_refuse(TlsStream& stream, const HttpHead& head) {
  if (auto session = PodSession::accept(stream, head)) return session;
  throw Refused{400, "the kubelet stand-in serves no terminal, and forwards ports only with v4.channel.k8s.io"};
}

std::string chunk(std::string_view bytes) { return format("{:x}\r\n{}\r\n", bytes.size(), bytes); }

std::string printed(const LogLine& line, bool timestamps) {
  if (!timestamps) return line.text + "\n";
  std::string time = MicroTime{line.time}.str();
  time.insert(time.size() - 1, "000");  // a kubelet writes nine decimal places
  return format("{} {}\n", time, line.text);
}

std::chrono::system_clock::time_point earliest_wanted(const HttpHead& head) {
  if (const auto time = head.parameter("sinceTime"); !time.empty()) return Time::parse(time).point();
  const std::string seconds{head.parameter("sinceSeconds")};
  if (seconds.empty()) return std::chrono::system_clock::time_point::min();
  return std::chrono::system_clock::now() - Duration{std::chrono::seconds{std::stoll(seconds)}}.value();
}

std::size_t count_in(const HttpHead& head, std::string_view name) {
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
  TlsStream& stream;
  const HttpHead head;
  const std::stop_token stop;
  HttpCaller api;
  const testing::ContainerRef container{{head.path.at(1), head.path.at(2)}, head.path.size() > 3 ? head.path[3] : ""};

  /// Null if it has gone.
  Json pod() {
    const Key& key = container.pod;
    if ((key.namespace_ + key.name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string::npos) {
      return {};
    }
    const RawReply reply =
        api.fetch({.target = format("/api/v1/namespaces/{}/pods/{}", key.namespace_, key.name)}, stop);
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
    : admin_(std::move(admin)), options_(std::move(options)), listener_(0, [this](int socket, const auto& stop) {
        try {
          TlsStream stream{tls_.get(), socket, stop};
          serve(stream, stop);
        } catch (const Disconnected&) {
          Log{}.debug("a connection to the kubelet stand-in has ended");
        } catch (const std::exception& error) {
          if (!stop.stop_requested()) Log{}.warning("the kubelet stand-in drops a request: {}", error.what());
        }
      }) {}

void NodeServer::serve(TlsStream& stream, const std::stop_token& stop) const {
  try {
    HttpHead head = read_head(stream);
    const std::string what = head.path.size() < 3 ? "" : head.path[0];
    if (what != "containerLogs" && what != "exec" && what != "portForward") {
      throw Refused{404, "the kubelet stand-in serves only logs, exec and port-forward"};
    }
    Request request{.stream = stream, .head = std::move(head), .stop = stop, .api = {admin_.server, admin_.tls}};
    if (what == "containerLogs") serve_logs(request);
    if (what == "exec") serve_exec(request);
    if (what == "portForward") serve_port(request);
  } catch (const Refused& refused) {
    stream.write(
        format("HTTP/1.1 {} Refused\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: {}\r\n\r\n{}",
               refused.code, refused.message.size(), refused.message));
  }
}

void NodeServer::serve_logs(Request& request) const {
  const HttpHead& head = request.head;
  const bool previous = head.parameter("previous") == "true";
  const bool follow = head.parameter("follow") == "true" && !previous;
  if (!request.container_has("/lastState/terminated")) {
    const std::string which =
        format("container \"{}\" in pod \"{}\"", request.container.name, request.container.pod.name);
    if (previous) throw Refused{400, which + " has no previous run"};
    if (!request.container_has("/state") || request.container_has("/state/waiting")) {
      throw Refused{400, which + " is waiting to start"};
    }
  }

  const auto earliest = earliest_wanted(head);
  std::size_t bytes_left = count_in(head, "limitBytes");
  std::optional<std::size_t> next_line;
  for (bool more = true; more && bytes_left > 0;) {
    // Asked before the lines, so that none is lost that came just before the end.
    more = follow && request.container_has("/state/running");
    const std::vector<LogLine> lines = options_.logs({.container = request.container, .previous = previous});
    if (!next_line) {
      next_line = lines.size() - std::min(lines.size(), count_in(head, "tailLines"));
      request.stream.write(
          "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/plain\r\nTransfer-Encoding: chunked\r\n\r\n");
    }
    std::string text;
    for (std::size_t& i = *next_line; i < lines.size(); ++i) {
      if (lines[i].time >= earliest) text += printed(lines[i], head.parameter("timestamps") == "true");
    }
    text.resize(std::min(text.size(), bytes_left));
    bytes_left -= text.size();
    if (!text.empty()) request.stream.write(chunk(text));
    if (more) request.stream.read(now() + std::chrono::milliseconds{100});  // notices if the client leaves
  }
  request.stream.write(chunk(""));
}

void NodeServer::serve_exec(Request& request) const {
  if (!request.container_has("/state/running")) {
    throw Refused{500, format("container \"{}\" is not running", request.container.name)};
  }
  std::vector<std::string> command;
  for (const auto& [name, value] : request.head.query) {
    if (name == "command") command.push_back(value);
  }

  const auto session = accept_or_refuse(request.stream, request.head);
  Json ending;
  try {
    ending = ending_for(options_.exec(request.container, command, *session));
  } catch (const std::exception& error) {
    ending = {{"status", "Failure"}, {"reason", "InternalError"}, {"code", 500}, {"message", error.what()}};
  }
  session->send(channel::status, json_text(ending));
  session->finish();
}

void NodeServer::serve_port(Request& request) const {
  if (request.pod()["status"]["phase"] != "Running") throw Refused{500, "the pod is not running"};
  if (request.head.query.count("port") > 1 || request.head.parameter("port").find(',') != std::string_view::npos) {
    throw Refused{400, "the kubelet stand-in forwards one port a connection"};
  }
  const auto port = static_cast<std::uint16_t>(count_in(request.head, "port"));

  const auto session = accept_or_refuse(request.stream, request.head);
  session->send(channel::port_data, port_prefix(port));
  session->send(channel::port_error, port_prefix(port));
  try {
    options_.port(request.container.pod, port, *session);
  } catch (const std::exception& error) {
    session->send(channel::port_error, format("cannot forward port {}: {}", port, error.what()));
  }
  session->finish();
}

}  // namespace skeg::detail
