#include "fixture.hpp"

#include <csignal>
#include <sstream>
#include <stdexcept>

#include <skeg/k8s/core/v1.hpp>

#include "testing/http_caller.hpp"

namespace skeg::test {

using k8s::core::v1::ConfigMap;

testing::Cluster& cluster() {
  static testing::Cluster instance({.controller_manager = false});
  return instance;
}

std::vector<std::string> lines_with(const std::string& text, std::string_view part) {
  std::vector<std::string> lines;
  std::istringstream all(text);
  for (std::string line; std::getline(all, line);) {
    if (line.find(part) != std::string::npos) lines.push_back(line);
  }
  return lines;
}

std::uint64_t number_after(const std::string& text, std::string_view opening) {
  const std::size_t found = text.find(opening);
  if (found == std::string::npos) throw std::runtime_error("nothing says " + std::string(opening));
  return std::stoull(text.substr(found + opening.size(), 20));
}

void Talking::start(StreamKind kind, const std::vector<std::string>& flags, const std::string& redirections) {
  std::vector<std::string> arguments{"--kubeconfig=" + cluster().kubeconfig().string(),
                                     "--watch-namespace=" + home,
                                     "--namespace=" + home,
                                     "--leader-elect",
                                     "--metrics-bind-address=127.0.0.1:0",
                                     "--health-probe-bind-address=0",
                                     "--debug-bind-address=0",
                                     "--webhook-bind-address=0"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  talker = stream.emplace(kind).launch(arguments, redirections);
  if (!stream->read_until("reconciling as the leader")) throw std::runtime_error("it does not lead: " + stream->text());
}

void Talking::create(const std::string& name, const std::map<std::string, std::string>& data) const {
  client.create(ConfigMap{.metadata = {.name = name}, .data = {data.begin(), data.end()}});
}

bool Talking::reconciles(const std::string& name, const std::map<std::string, std::string>& data) const {
  create(name, data);
  const auto is_done = [&] { return client.get<ConfigMap>(name)->data.contains("done"); };
  return eventually([&] { return !talker->running() || is_done(); }, std::chrono::seconds{30}) && is_done();
}

std::uint64_t Talking::metric(const std::string& series) const {
  const std::string host = "http://127.0.0.1:";
  const std::string address = host + std::to_string(number_after(stream->text(), "serving metrics at " + host));
  return number_after(detail::HttpCaller(address, {}).fetch({.target = "/metrics"}).body, "\n" + series + " ");
}

int Talking::stop() const {
  talker->signal(SIGTERM);
  return talker->wait(std::chrono::seconds{30}).exit_code;
}

}  // namespace skeg::test
