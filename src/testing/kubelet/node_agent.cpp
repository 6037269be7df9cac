#include "testing/kubelet/node_agent.hpp"

#include <chrono>

#include <skeg/client/log.hpp>
#include <skeg/model/error.hpp>
#include <skeg/model/json_fields.hpp>
#include <skeg/model/time.hpp>

#include "client/requests/watch_stream.hpp"
#include "model/types/stored.hpp"
#include "support/text/text.hpp"
#include "testing/http_caller.hpp"
#include "testing/kubelet/pod_status.hpp"

namespace skeg::detail {
namespace {

using testing::PodFate;

// The API server is away or busy. Watching again brings every object round again.
class Unavailable : public Error {
 public:
  using Error::Error;
};

// So that a write never lands on a later object of the same name.
Json identity(const Json& object) { return {{"uid", text_at(object, "metadata.uid")}}; }

bool is_deleting(const Json& object) { return object.at("metadata").contains("deletionTimestamp"); }

// From a range that is set aside for tests (RFC 2544), since nothing answers there.
std::string address_in(const char* network, unsigned number) {
  return format("{}.{}.{}", network, number / 250 % 250, number % 250 + 1);
}

// A DaemonSet makes a Pod for each Node, and replaces one that lands on another.
std::string node_for(const Json& pod) {
  const std::string pinned = pod.value(
      "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/"
      "nodeSelectorTerms/0/matchFields/0/values/0"_json_pointer,
      "");
  const bool is_daemon = pod.value("/metadata/ownerReferences/0/kind"_json_pointer, "") == "DaemonSet";
  return is_daemon && !pinned.empty() ? pinned : std::string(node_name);
}

Json node(std::uint16_t port) {
  const Json ready{{"type", "Ready"}, {"status", "True"}, {"reason", "KubeletReady"}};
  const Json address{{"type", "InternalIP"}, {"address", node_address}};
  const Json labels{
      {"kubernetes.io/hostname", node_name}, {"kubernetes.io/os", "linux"}, {"kubernetes.io/arch", "amd64"}};
  return {{"metadata", {{"name", node_name}, {"labels", labels}}},
          {"status",
           {{"addresses", Json::array({address})},
            {"conditions", Json::array({ready})},
            {"daemonEndpoints", {{"kubeletEndpoint", {{"Port", port}}}}}}}};
}

}  // namespace

class NodeAgent::Api {
 public:
  Api(const Config& admin, std::stop_token stop) : caller_(admin.server, admin.tls), stop_(std::move(stop)) {}

  /// False if the object has gone or changed meanwhile, in which case its next event is on the way.
  bool write(const std::string& method, const std::string& path, const Json& body) {
    const char* type = method == "PATCH" ? "application/strategic-merge-patch+json" : "application/json";
    RawReply reply;
    try {
      reply = caller_.fetch({.method = method,
                             .target = path,
                             .headers = {{"Content-Type", type}, {"User-Agent", "skeg-kubelet"}},
                             .body = body.dump()},
                            stop_);
    } catch (const Error& error) {
      throw Unavailable(error.what());
    }
    if (reply.status < 300) return true;
    const bool doomed = reply.body.find("NamespaceTerminating") != std::string::npos;
    if (reply.status == 404 || reply.status == 409 || doomed) return false;
    const std::string message = format("{} {}: {} {}", method, path, reply.status, last_lines(reply.body));
    if (reply.status == 429 || reply.status >= 500) throw Unavailable(message);
    throw Error(message);
  }

 private:
  HttpCaller caller_;
  std::stop_token stop_;
};

NodeAgent::NodeAgent(Config admin, std::uint16_t port, std::function<PodFate(const Json&)> fate)
    : admin_(std::move(admin)), fate_(std::move(fate)) {
  Api api{admin_, {}};
  api.write("POST", "/api/v1/nodes", node(port));
  // Admission taints a new Node as not ready, and the controller that would lift that does not run.
  api.write("PATCH", format("/api/v1/nodes/{}", node_name), {{"spec", {{"taints", nullptr}}}});

  pods_ = std::jthread([this](const std::stop_token& stop) { follow("pods", &NodeAgent::on_pod, stop); });
  claims_ = std::jthread(
      [this](const std::stop_token& stop) { follow("persistentvolumeclaims", &NodeAgent::on_claim, stop); });
  services_ = std::jthread([this](const std::stop_token& stop) { follow("services", &NodeAgent::on_service, stop); });
}

// The record is read before the lists, so that they show every write which it led to.
bool NodeAgent::is_idle(const Client& admin) const {
  std::unique_lock lock(mutex_);
  std::map<std::string, std::string> handled = handled_;
  lock.unlock();
  for (const char* plural : {"pods", "persistentvolumeclaims", "services"}) {
    const Page page = list_page(admin, {.resource = {.version = "v1", .plural = plural}, .metadata_only = true}, 0);
    for (const std::string_view item : page.items) {
      const ObjectMeta metadata = read_metadata(page.format, item);
      if (handled[metadata.uid] != metadata.resourceVersion) return false;
    }
  }
  return true;
}

void NodeAgent::follow(const std::string& plural, Handler handler, const std::stop_token& stop) {
  Api api{admin_, stop};
  const auto handle = [&](const Json& event) {
    const std::string type = event.value("type", "");
    if (type == "DELETED") {
      const std::scoped_lock lock(mutex_);
      handled_.erase(text_at(event, "object.metadata.uid"));
    }
    if (type != "ADDED" && type != "MODIFIED") return;
    const Json& object = event.at("object");
    const std::string path = format("/api/v1/namespaces/{}/{}/{}", text_at(object, "metadata.namespace"), plural,
                                    text_at(object, "metadata.name"));
    try {
      (this->*handler)(api, path, object);
    } catch (const Unavailable&) {
      throw;
    } catch (const std::exception& error) {
      Log{}.warning("the kubelet stand-in skips {}: {}", path, error.what());
    }
    const std::scoped_lock lock(mutex_);
    handled_[text_at(object, "metadata.uid")] = text_at(object, "metadata.resourceVersion");
  };

  while (!stop.stop_requested()) {
    try {
      // Version 0 begins with every object.
      HttpCaller watch{admin_.server, admin_.tls};
      watch.start(
          {.target = format("/api/v1/{}?watch=true&resourceVersion=0", plural), .timeout = std::chrono::hours{1}},
          stop);
      std::string text;
      while (const auto piece = watch.read(stop)) {
        text += *piece;
        for (std::size_t end = 0; (end = text.find('\n')) != std::string::npos; text.erase(0, end + 1)) {
          handle(Json::parse(text.substr(0, end)));
        }
      }
    } catch (const std::exception& error) {
      Log{}.debug("the kubelet stand-in watches {} again: {}", plural, error.what());
    }
    if (!stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds{200});
  }
}

void NodeAgent::on_pod(Api& api, const std::string& path, const Json& pod) {
  const std::string bound_to = text_at(pod, "spec.nodeName");
  if (bound_to.empty()) {
    if (is_deleting(pod) || has_finished(pod) || pod.at("spec").contains("schedulingGates")) return;
    Json metadata = identity(pod);
    metadata["name"] = text_at(pod, "metadata.name");
    api.write("POST", path + "/binding",
              {{"metadata", metadata}, {"target", {{"kind", "Node"}, {"name", node_for(pod)}}}});
  } else if (bound_to != node_name) {
    return;
  } else if (is_deleting(pod)) {
    // A Job waits for its Pods to finish, even those that are being deleted.
    if (!has_finished(pod) && !report(api, path, pod, PodFate::failed)) return;
    reported_.erase(path);
    if (pod.at("metadata").value("deletionGracePeriodSeconds", 0) == 0) return;
    api.write("DELETE", path, {{"gracePeriodSeconds", 0}, {"preconditions", identity(pod)}});
  } else if (has_finished(pod)) {
    reported_.erase(path);
  } else {
    const std::optional<PodFate> annotated = annotated_fate(pod);
    const std::pair due{annotated ? *annotated : fate_(pod), pod.at("metadata").value("generation", std::int64_t{0})};
    const auto last = reported_.find(path);
    if (last != reported_.end() && last->second == due && !text_at(pod, "status.startTime").empty()) return;
    if (report(api, path, pod, due.first)) reported_[path] = due;
  }
}

bool NodeAgent::report(Api& api, const std::string& path, const Json& pod, PodFate fate) {
  const Json status = pod_status(pod, fate, address_in("198.18", addresses_given_++), Time::now().str());
  const Json unchanged{{"resourceVersion", text_at(pod, "metadata.resourceVersion")}};
  return api.write("PATCH", path + "/status", {{"metadata", unchanged}, {"status", status}});
}

void NodeAgent::on_claim(Api& api, const std::string& path, const Json& claim) {
  Json metadata{{"resourceVersion", text_at(claim, "metadata.resourceVersion")}};
  if (is_deleting(claim)) {
    metadata["$deleteFromPrimitiveList/finalizers"] = Json::array({"kubernetes.io/pvc-protection"});
    api.write("PATCH", path, {{"metadata", metadata}});
  } else if (text_at(claim, "status.phase") == "Pending") {
    const Json& spec = claim.at("spec");
    const Json status{
        {"phase", "Bound"}, {"accessModes", spec.at("accessModes")}, {"capacity", spec.at("resources").at("requests")}};
    api.write("PATCH", path + "/status", {{"metadata", metadata}, {"status", status}});
  }
}

void NodeAgent::on_service(Api& api, const std::string& path, const Json& service) {
  const Json& spec = service.at("spec");
  // A class asks for another implementation than the cluster's own.
  if (spec.value("type", "") != "LoadBalancer" || spec.contains("loadBalancerClass") || is_deleting(service)) return;
  if (service.contains("/status/loadBalancer/ingress"_json_pointer)) return;
  const Json ingress{{"ip", spec.value("loadBalancerIP", address_in("198.19", balancers_made_++))}};
  const Json unchanged{{"resourceVersion", text_at(service, "metadata.resourceVersion")}};
  api.write("PATCH", path + "/status",
            {{"metadata", unchanged}, {"status", {{"loadBalancer", {{"ingress", Json::array({ingress})}}}}}});
}

}  // namespace skeg::detail
