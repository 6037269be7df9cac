#include "fixture.hpp"

#include <future>
#include <stdexcept>

#include <skeg/model/codec.hpp>
#include <skeg/model/crd.hpp>

#include "support/client_helpers.hpp"

namespace skeg::test {

using k8s::core::v1::ConfigMap;
using k8s::core::v1::Secret;

testing::Cluster& cluster() {
  static testing::Cluster instance({.crds = {crd_of<Parcel>()}, .controller_manager = false});
  return instance;
}

std::string address_in(const std::string& log, const std::string& what) {
  const std::string opening = "serving " + what + " at http://";
  const std::size_t found = log.rfind(opening);
  if (found == std::string::npos) return "";
  const std::size_t start = found + opening.size();
  return log.substr(start, log.find('\n', start) - start);
}

detail::RawReply fetch(const std::string& address, detail::RawRequest request) {
  if (address.empty()) throw std::runtime_error("the listener has not been opened");
  return detail::HttpCaller("http://" + address, {}).fetch(std::move(request));
}

void create_secret(const Client& client, const std::string& name, const std::string& password) {
  client.create(Secret{.metadata = {.name = name}, .stringData = {{"password", password}}});
}

Observed::Observed()
    : controller(
          op.control<Parcel>([this](const Parcel& parcel, Pass<Parcel>& pass) { return reconcile(parcel, pass); })),
      options{.config = cluster().config(),
              .watch_namespaces = {home},
              .metrics_bind_address = "127.0.0.1:0",
              .health_probe_bind_address = "127.0.0.1:0",
              .debug_bind_address = "127.0.0.1:0"} {
  controller.owns<ConfigMap>().reads<Secret>();
  set_log_sink([this](const LogRecord& record) {
    const std::scoped_lock lock(mutex_);
    log_.append(record.message).append("\n");
  });
}

Observed::~Observed() {
  unblocked = true;
  unblocked.notify_all();
  running.reset();
  set_log_sink({});
  set_log_level(LogLevel::info);
}

Outcome Observed::reconcile(const Parcel& parcel, Pass<Parcel>& pass) {
  const auto& [action, text] = parcel.spec;
  // Part of the value, as a parser's error would have.
  const auto quoting = [](const std::optional<Secret>& secret) {
    return std::runtime_error("cannot parse " + secret.value().data.at("password").str().substr(1));
  };
  if (action == "fail") return failed("Refused", text);
  if (action == "throw") throw std::runtime_error(text);
  if (action == "throw-huge") {
    const std::string huge(5'000'000, 'x');
    pass.event("Huge", huge);
    throw std::runtime_error(huge);
  }
  if (action == "later") return waiting("NotYet", text).retry_after(std::chrono::hours{1});
  if (action == "block") unblocked.wait(false);
  if (action == "spin" && ++pass.status().spins < 100'000) return again();
  for (int i = 0; action == "leak-late" && i < 40; ++i) pass.get<ConfigMap>("other-" + std::to_string(i));
  if (action == "leak-cached" || action == "leak-late") throw quoting(pass.get<Secret>(text));
  if (action == "leak-live") throw quoting(pass.client().get<Secret>(text));
  if (action == "leak-thread") {
    throw quoting(std::async(std::launch::async, [&] { return pass.client().get<Secret>(parcel.spec.text); }).get());
  }
  if (action == "copy") {
    if (!pass.get<ConfigMap>(text)) return waiting("LabelMissing", "no ConfigMap " + text);
    pass.apply(config_map(parcel.metadata.name + "-copy"));
  }
  return done();
}

void Observed::create(const std::string& name, const std::string& action, const std::string& text) const {
  client.create(Parcel{.metadata = {.name = name}, .spec = {action, text}});
}

std::string Observed::log() const {
  const std::scoped_lock lock(mutex_);
  return log_;
}

detail::RawReply Observed::get(const std::string& what, const std::string& target) const {
  return fetch(address(what), {.target = target});
}

std::optional<double> Observed::metric(const std::string& series) const {
  const std::string text = get("metrics", "/metrics").body;
  const std::size_t found = text.find("\n" + series + " ");
  if (found == std::string::npos) return std::nullopt;
  return std::stod(text.substr(found + series.size() + 2, 40));
}

Json Observed::overview() const { return parse_json(get("diagnostics", "/api/overview").body); }

Json Observed::await_result(const std::string& name, const std::string& result) const {
  Json object;
  const bool ended = eventually([&] {
    object = parse_json(get("diagnostics", "/api/object?kind=Parcel&name=" + name).body).at(0);
    return object.at("last").at("result") == result;
  });
  if (!ended) throw std::runtime_error("no pass ended as " + result + ": " + object.dump());
  return object;
}

}  // namespace skeg::test
