#include "fixture.hpp"

#include <skeg/model/crd.hpp>

#include "testing/http_caller.hpp"

namespace skeg::test {
namespace {

Outcome pack(const Crate& crate, Pass<Crate>& pass) {
  ConfigMap map{.metadata = {.name = crate.metadata.name}, .data = {{"value", crate.spec.value}}};
  pass.apply(map);
  map.metadata.namespace_ = crate.spec.copy_to;
  if (!crate.spec.copy_to.empty()) pass.apply(map, {.owner = Owner::label});
  pass.prune();
  return done();
}

}  // namespace

testing::Cluster& cluster() {
  static testing::Cluster instance({.crds = {crd_of<Crate>()}});
  return instance;
}

Isolation::Isolation() : controller(op.control<Crate>(pack).owns<ConfigMap>()) {
  set_log_sink([this](const LogRecord& record) {
    const std::scoped_lock lock(mutex_);
    log_ += std::string(record.message) + "\n";
  });
}

Isolation::~Isolation() {
  running.reset();
  set_log_sink({});
  if (HasFailure()) std::cerr << log();
}

void Isolation::install(std::vector<std::string> flags) const {
  flags.insert(flags.end(), {"--image=unused", "--namespace=" + home});
  cluster().kubectl({"apply", "-f", "-"}, op.manifests(flags));
}

bool Isolation::may_list_crates(const std::string& namespace_, bool expected) const {
  const std::string user = "--as=system:serviceaccount:" + home + ":op";
  return eventually([&] {
    return (cluster().try_kubectl({"auth", "can-i", "list", "crates", "-n", namespace_, user}).exit_code == 0) ==
           expected;
  });
}

void Isolation::start_with_spread_crate(const std::string& a, const std::string& b) {
  options.watch_namespaces = {a, b};
  install({"--watch-namespace=" + a, "--watch-namespace=" + b});
  ASSERT_TRUE(may_list_crates(a) && may_list_crates(b));
  start();
  put(a, "spread", {.copy_to = b});
  ASSERT_TRUE(eventually([&] { return admin.get<ConfigMap>({b, "spread"}).has_value(); }));
}

void Isolation::put(const std::string& namespace_, const std::string& name, CrateSpec spec) const {
  admin.apply(Crate{.metadata = {.name = name, .namespace_ = namespace_}, .spec = std::move(spec)});
}

bool Isolation::is_served(const std::string& namespace_, const std::string& name) {
  const std::string value = std::to_string(++edits_);
  put(namespace_, name, {.value = value});
  // A watch that was refused tries again within 30 s.
  return eventually(
      [&] {
        auto map = admin.get<ConfigMap>({namespace_, name});
        const Crate crate = admin.get<Crate>({namespace_, name}).value();
        return map && map->data["value"] == value && crate.status.conditions.is_true("Ready");
      },
      1min);
}

bool Isolation::goes(const std::string& namespace_, const std::string& name) const {
  return eventually([&] { return !admin.get<Crate>({namespace_, name}); });
}

bool Isolation::reports(const std::string& namespace_, const std::string& name, const std::string& text) const {
  return eventually([&] {
    const Crate crate = admin.get<Crate>({namespace_, name}).value();
    const Condition* ready = crate.status.conditions.find("Ready");
    return ready != nullptr && ready->message.find(text) != std::string::npos;
  });
}

void Isolation::delete_namespace(const std::string& name) const {
  admin.remove<Namespace>(name);
  ASSERT_TRUE(eventually([&] { return !admin.get<Namespace>(name); }, 1min));
}

std::string Isolation::log() const {
  const std::scoped_lock lock(mutex_);
  return log_;
}

bool Isolation::logs(const std::string& text) const {
  return eventually([&] { return log().find(text) != std::string::npos; });
}

std::string Isolation::metrics() const {
  const std::string text = log();
  const std::size_t start = text.find("http://", text.rfind("serving metrics at "));
  return detail::HttpCaller(text.substr(start, text.find('\n', start) - start), {}).fetch({.target = "/metrics"}).body;
}

}  // namespace skeg::test
