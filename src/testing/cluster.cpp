#include <fstream>
#include <utility>

#include <skeg/testing/cluster.hpp>

#include "support/text/text.hpp"
#include "testing/assets.hpp"
#include "testing/control_plane.hpp"
#include "testing/kubelet/kubelet.hpp"

namespace skeg::testing {
namespace {

/// Gives the account's path.
std::string ensure_service_account(const detail::ControlPlane& plane, const std::string& namespace_,
                                   const std::string& name) {
  if ((namespace_ + name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string::npos) {
    throw UsageError(namespace_ + "/" + name + " cannot be the name of a ServiceAccount");
  }
  const auto collection = "/api/v1/namespaces/" + namespace_ + "/serviceaccounts";
  const Json account{{"metadata", {{"name", name}}}};
  const int status = plane.call("POST", collection, account).status;
  if (status != 201 && status != 409) plane.create(collection, account);  // for its error
  return collection + "/" + name;
}

}  // namespace

Cluster::Cluster(ClusterOptions options) : plane_(std::make_unique<detail::ControlPlane>(options)) {
  if (options.kubelet) kubelet_ = std::make_unique<detail::Kubelet>(config(), *options.kubelet);
}

Cluster::~Cluster() = default;

Config Cluster::config() const { return plane_->admin(); }

Config Cluster::user(const std::string& name, const std::vector<std::string>& groups) const {
  auto pair = detail::make_client_certificate(plane_->authority(), {.common_name = name, .organizations = groups});
  Config result = config();
  result.tls.certificate = std::move(pair.certificate);
  result.tls.key = std::move(pair.key);
  return result;
}

Config Cluster::service_account(const Key& account) const {
  const std::string namespace_ = account.namespace_.empty() ? "default" : account.namespace_;
  const Json reply = plane_->create(ensure_service_account(*plane_, namespace_, account.name) + "/token",
                                    {{"spec", {{"expirationSeconds", 24 * 60 * 60}}}});
  return {.server = plane_->admin().server,
          .namespace_ = namespace_,
          .tls = {.ca = plane_->admin().tls.ca},
          .token = reply.at("status").at("token").get<std::string>()};
}

std::filesystem::path Cluster::kubeconfig() const { return plane_->kubeconfig(); }

std::filesystem::path Cluster::kubeconfig(const Config& config) const {
  return plane_->folder().write_fresh("kubeconfig", to_kubeconfig(config));
}

std::string Cluster::logs() const { return plane_->logs(); }

std::string Cluster::etcd_url() const { return plane_->etcd_url(); }

ProcessResult Cluster::try_kubectl(std::vector<std::string> arguments, std::string input) const {
  arguments.insert(arguments.begin(), detail::find_asset("kubectl"));
  // Neither the user's preferences nor the cache of an earlier cluster on this port may change what happens.
  return Process(std::move(arguments), {.env = {{"KUBECONFIG", kubeconfig().string()},
                                                {"KUBECACHEDIR", (plane_->folder().path() / "kubectl").string()},
                                                {"KUBERC", "off"}},
                                        .input = std::move(input)})
      .wait();
}

std::string Cluster::kubectl(std::vector<std::string> arguments, std::string input) const {
  const std::string verb = arguments.empty() ? "" : arguments.front();
  auto result = try_kubectl(std::move(arguments), std::move(input));
  if (result.exit_code != 0) throw Error("kubectl " + verb + " failed: " + detail::last_lines(result.errors));
  return std::move(result.output);
}

std::string Cluster::make_namespace(const std::string& prefix) const {
  const Json created = plane_->create("/api/v1/namespaces", {{"metadata", {{"generateName", prefix + "-"}}}});
  auto name = created.at("metadata").at("name").get<std::string>();
  // Pods are refused until it exists, and the controller manager may be late or absent.
  ensure_service_account(*plane_, name, "default");
  return name;
}

std::vector<Json> Cluster::audited_writes() const {
  std::ifstream log(plane_->audit_log());
  if (!log) throw UsageError("this cluster keeps no audit log; set ClusterOptions::audit");
  std::vector<Json> events;
  // A last line with no end is still being written.
  for (std::string line; std::getline(log, line) && !log.eof();) events.push_back(Json::parse(line));
  return events;
}

Config Cluster::balanced() const { return plane_->balanced(); }
void Cluster::balance_to(std::size_t api_server) { plane_->balance_to(api_server); }
void Cluster::cut_off_from_etcd(std::size_t api_server) { plane_->cut_off_from_etcd(api_server); }
void Cluster::reconnect_to_etcd(std::size_t api_server) { plane_->reconnect_to_etcd(api_server); }

void Cluster::stop_api_server() { plane_->stop_api_server(); }
void Cluster::restart_api_server() { plane_->start_api_server(); }
void Cluster::restart_controller_manager() { plane_->start_controller_manager(); }

Cluster& shared_cluster() {
  static Cluster cluster;
  return cluster;
}

}  // namespace skeg::testing
