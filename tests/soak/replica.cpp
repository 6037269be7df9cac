#include "soak/replica.hpp"

#include <fstream>
#include <set>
#include <sstream>
#include <utility>

#include <skeg/model/detail/format.hpp>

#include "measure/readings.hpp"
#include "support/text/text.hpp"
#include "testing/http_caller.hpp"

namespace skeg::soak {
namespace {

std::string address_of(const detail::Descriptor& port) { return "127.0.0.1:" + std::to_string(detail::port_of(port)); }

/// The watches that the log last called broken. Metrics would leave out those that keep the webhooks registered.
std::set<std::string> broken_watches(const std::string& log) {
  const auto between = [](const std::string& line, const std::string& before, const std::string& after) {
    const std::size_t start = line.find(before);
    const std::size_t end = line.find(after, start);
    return end == std::string::npos ? "" : line.substr(start + before.size(), end - start - before.size());
  };
  std::set<std::string> broken;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (auto watch = between(line, "the watch of ", " is broken"); !watch.empty()) broken.insert(std::move(watch));
    broken.erase(between(line, " watching ", " again"));
    broken.erase(between(line, "the watch of ", " is closed"));
  }
  return broken;
}

}  // namespace

Replica::Replica(const testing::Cluster& cluster, const Workload& workload, test::Installation installation, int index,
                 const std::filesystem::path& folder)
    : cluster_(cluster),
      admin_(cluster.client()),
      installation_(std::move(installation)),
      name_(workload.program + "-" + std::to_string(index)),
      token_file_(cluster.kubeconfig().parent_path() / (name_ + ".token")),
      log_file_(folder / (name_ + ".log")),
      relay_(cluster.balanced(), {.inspect = false}),
      command_(installation_.command),
      options_{.env = {{"BUCKET_ROOT", workload.outside.string()}}} {
  rotate_token();
  const Config config{.server = relay_.config().server,
                      .namespace_ = installation_.account.namespace_,
                      .tls = {.ca = cluster.config().tls.ca},
                      .token_file = token_file_};
  // The history of passes behind the debug address fills up to its limit of 8 MiB, which would hide a leak.
  command_.insert(
      command_.end(),
      {"--kubeconfig=" + cluster.kubeconfig(config).string(), "--workers=4", "--lease-duration=8s",
       "--renew-deadline=6s", "--metrics-bind-address=" + address_of(metrics_port_), "--metrics-secure=false",
       "--health-probe-bind-address=0", index == 0 ? "--debug-bind-address=0" : "--debug-bind-address=127.0.0.1:0",
       "--webhook-bind-address=" + address_of(webhook_port_)});
  if (workload.webhooks) command_.push_back("--webhook-url=https://" + address_of(webhook_port_));
}

Replica::~Replica() { save_log(); }

const testing::Process& Replica::process() const {
  if (!process_) throw UsageError(name_ + " is not running");
  return *process_;
}

void Replica::start() { process_.emplace(command_, options_); }

void Replica::await_start() const {
  if (process().wait_for_output(" is running against ", std::chrono::minutes{3})) return;
  throw Error(name_ + " did not start: " + detail::last_lines(process().errors()));
}

void Replica::await_end(int code) {
  const testing::ProcessResult result = process().wait();
  save_log();
  process_.reset();
  if (result.exit_code == code) return;
  throw Error(name_ + " ended with code " + std::to_string(result.exit_code) + ": " +
              detail::last_lines(result.errors));
}

void Replica::save_log() const {
  if (process_) std::ofstream(log_file_, std::ios::app) << process_->errors();
}

Ref Replica::token_anchor(int number) const {
  return {secrets, installation_.account.namespace_, name_ + "-token-" + std::to_string(number)};
}

// A token that is bound to a Secret is valid only while that exists.
void Replica::rotate_token() {
  const Ref anchor = token_anchor(++tokens_);
  admin_.apply(anchor, Json::object());
  const Json request{{"spec",
                      {{"expirationSeconds", 24 * 60 * 60},
                       {"boundObjectRef", {{"apiVersion", "v1"}, {"kind", "Secret"}, {"name", anchor.name}}}}}};
  const std::string reply = cluster_.client().request(
      {.method = "POST",
       .path = "/api/v1/namespaces/" + anchor.namespace_ + "/serviceaccounts/" + installation_.account.name + "/token",
       .body = request.dump()});
  revoked_token_ = std::exchange(token_, text(yaml(reply), "/status/token"));
  const std::filesystem::path next = token_file_.string() + ".next";
  std::ofstream(next) << token_;
  std::filesystem::rename(next, token_file_);
  admin_.remove(token_anchor(tokens_ - 1));
}

Problems Replica::problems() const {
  Problems found;
  if (!process().running()) found.push_back("crashed: " + name_ + ": " + detail::last_lines(process().errors()));
  for (const std::string& watch : broken_watches(process().errors())) {
    found.push_back(detail::format("blind: {} has lost its watch of {}", name_, watch));
  }
  if (!revoked_token_.empty()) {
    const Config admin = cluster_.config();
    const int status = detail::HttpCaller(admin.server, {.ca = admin.tls.ca})
                           .fetch({.target = "/api", .headers = {{"Authorization", "Bearer " + revoked_token_}}})
                           .status;
    if (status != 401) found.push_back("unrevoked: the server still takes an old token of " + name_);
  }
  return found;
}

long Replica::passes() const {
  const std::string metrics =
      detail::HttpCaller("http://" + address_of(metrics_port_), {}).fetch({.target = "/metrics"}).body;
  return static_cast<long>(measure::sum_of(metrics, "controller_runtime_reconcile_total"));
}

}  // namespace skeg::soak
