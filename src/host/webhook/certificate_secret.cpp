#include "host/webhook/certificate_secret.hpp"

#include <sstream>

#include <skeg/client/log.hpp>
#include <skeg/model/json_fields.hpp>

#include "client/requests/secret_text.hpp"
#include "support/text/base64.hpp"
#include "support/text/json.hpp"

namespace skeg::detail {
namespace {

/// A Secret's type cannot change, so it marks ours.
const std::string secret_type = "skeg.dev/webhook-certificate";
const std::string previous_prefix = "previous-";
constexpr int max_attempts = 5;

/// Nothing if it is missing, damaged or expired.
std::optional<IssuedCertificate> read_issued(const Json& data, const std::string& prefix) {
  const auto text = [&](const char* key) { return base64_decode(text_member(data, prefix + key)).value_or(""); };
  IssuedCertificate issued{.authority = text("ca.crt"),
                           .pair = {.certificate = text("tls.crt"), .key = text("tls.key")}};
  std::istringstream hosts(text("hosts"));
  for (std::string host; hosts >> host;) {
    if (!serves(issued.pair.certificate, issued.authority, host)) return std::nullopt;
    issued.hosts.push_back(host);
  }
  if (issued.hosts.empty() || !is_pair(issued.pair)) return std::nullopt;
  issued.expires = expiry_of(issued.pair.certificate);
  return issued;
}

/// Every key is written, also if empty: an apply would leave one that another manager has touched.
void write_issued(Json& data, const std::string& prefix, const IssuedCertificate& issued) {
  std::string hosts;
  for (const std::string& host : issued.hosts) hosts += host + "\n";
  data[prefix + "ca.crt"] = base64_encode(issued.authority);
  data[prefix + "tls.crt"] = base64_encode(issued.pair.certificate);
  data[prefix + "tls.key"] = base64_encode(issued.pair.key);
  data[prefix + "hosts"] = base64_encode(hosts);
}

IssuedCertificate issue(const std::string& name, const std::vector<std::string>& hosts, Duration lifetime) {
  const auto time = std::chrono::system_clock::now();
  const KeyPair authority = make_authority({.common_name = name + " authority", .lifetime = lifetime, .issued = time});
  KeyPair pair =
      make_serving_certificate(authority, {.common_name = name, .hosts = hosts, .lifetime = lifetime, .issued = time});
  const auto expires = expiry_of(pair.certificate);
  return {.authority = authority.certificate, .pair = std::move(pair), .hosts = hosts, .expires = expires};
}

SharedCertificates certificates_in(const Object& secret) {
  if (text_at(secret.fields, "type") != secret_type) {
    throw Error(format("the Secret {}/{} is not of type {}: delete it, or mount it and pass --webhook-cert-path",
                       secret.metadata.namespace_, secret.metadata.name, secret_type));
  }
  const Json& data = member(secret.fields, "data");
  return {.newest = read_issued(data, ""), .previous = read_issued(data, previous_prefix)};
}

}  // namespace

SharedCertificates refresh_certificate_secret(const Client& client, const std::string& name, const Rotation& rotation,
                                              Duration lifetime) {
  const Client secrets = client.of(secret_resource);
  for (int attempt = 1;; ++attempt) {
    const std::optional<Object> secret = secrets.get(name);
    SharedCertificates stored = secret ? certificates_in(*secret) : SharedCertificates{};
    auto renewal = rotation.renewal(stored, std::chrono::system_clock::now());
    if (!renewal) return stored;

    SharedCertificates renewed{.newest = issue(name, renewal->hosts, lifetime),
                               .previous = std::move(renewal->previous)};
    Json body = Json::object({{"type", secret_type}});
    // No Secret has version 1, so that apply creates it or conflicts.
    body["metadata"]["resourceVersion"] = secret ? secret->metadata.resourceVersion : "1";
    write_issued(body["data"], "", *renewed.newest);
    write_issued(body["data"], previous_prefix, renewed.previous.value_or(IssuedCertificate{}));
    try {
      secrets.patch(name, Patch::apply(std::move(body)), {.force = true});
    } catch (const ApiError& error) {
      if (error.code() != 409 || attempt == max_attempts) throw;
      continue;
    }
    Log().info("issued a webhook certificate that lasts until {}", Time(renewed.newest->expires).str());
    return renewed;
  }
}

}  // namespace skeg::detail
