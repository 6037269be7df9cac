#include "client/requests/discovery.hpp"

#include <algorithm>

#include <skeg/model/codec.hpp>
#include <skeg/model/detail/format.hpp>
#include <skeg/model/json_fields.hpp>

#include "client/requests/session.hpp"
#include "support/text/json.hpp"

namespace skeg {
namespace detail {

std::optional<Resource> KnownKinds::find(std::string_view api_version, std::string_view kind) const {
  const std::lock_guard lock{mutex_};
  const auto found = resources_.find({std::string{api_version}, std::string{kind}});
  if (found == resources_.end()) return std::nullopt;
  return found->second;
}

void KnownKinds::learn(const std::vector<Resource>& resources) {
  const std::lock_guard lock{mutex_};
  for (const Resource& resource : resources) resources_[{resource.api_version(), resource.kind}] = resource;
}

void KnownKinds::forget(const Resource& resource) {
  const std::lock_guard lock{mutex_};
  resources_.erase({resource.api_version(), resource.kind});
}

}  // namespace detail

namespace {

using detail::Instant;
// Discovery documents come from extension servers too, so whatever is missing or of another type counts as empty.
using detail::member;

Json fetch(const Client& client, std::string path, Instant deadline) {
  const detail::Call call{.deadline = deadline,
                          .path = std::move(path),
                          .accept =
                              "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
                              "application/json"};
  const detail::Reply reply = send(client, call);
  try {
    return parse_json(reply.body);
  } catch (const ParseError& error) {
    throw ParseError(detail::format("{}: {}; check that this is an API server", describe(call), error.what()));
  }
}

void read_aggregated(const Json& document, std::vector<Resource>& out) {
  for (const Json& group : member(document, "items")) {
    for (const Json& version : member(group, "versions")) {
      for (const Json& entry : member(version, "resources")) {
        Resource resource{.group = text_at(group, "metadata.name"),
                          .version = text_at(version, "version"),
                          .kind = text_at(entry, "responseKind.kind"),
                          .plural = text_at(entry, "resource"),
                          .namespaced = text_at(entry, "scope") == "Namespaced"};
        for (const Json& part : member(entry, "subresources"))
          resource.has_status |= text_at(part, "subresource") == "status";
        if (!resource.kind.empty()) out.push_back(std::move(resource));
      }
    }
  }
}

/// Asks about one version of one group, as servers without aggregated discovery require.
void read_version(const Client& client, const std::string& api_version, Instant deadline, std::vector<Resource>& out) {
  const std::size_t slash = api_version.find('/');
  const bool core = slash == std::string::npos;
  Json document;
  try {
    document = fetch(client, (core ? "/api/" : "/apis/") + api_version, deadline);
  } catch (const ApiError& error) {
    if (error.code() != 404) throw;
  }
  const Json& entries = member(document, "resources");
  for (const Json& entry : entries) {
    const std::string plural = text_at(entry, "name");
    if (plural.find('/') != std::string::npos) continue;
    const auto is_status = [&](const Json& other) { return text_at(other, "name") == plural + "/status"; };
    out.push_back({.group = core ? "" : api_version.substr(0, slash),
                   .version = api_version.substr(slash + 1),
                   .kind = text_at(entry, "kind"),
                   .plural = plural,
                   .namespaced = member(entry, "namespaced") == true,
                   .has_status = std::any_of(entries.begin(), entries.end(), is_status)});
  }
}

bool is_api_version(std::string_view text) {
  return !text.empty() && !text.starts_with('/') && !text.ends_with('/') && std::ranges::count(text, '/') <= 1;
}

}  // namespace

Resource Client::resolve(std::string_view api_version, std::string_view kind) const {
  detail::KnownKinds& known = view_->session->known_kinds();
  if (std::optional<Resource> resource = known.find(api_version, kind)) return *resource;
  if (!is_api_version(api_version)) {
    throw UsageError("the apiVersion " + detail::json_quoted(api_version) + R"( is not like "v1" or "apps/v1")");
  }

  const Instant deadline = detail::deadline_of(*this);
  std::vector<Resource> resources;
  const auto wanted = [&](const Resource& resource) {
    return resource.kind == kind && resource.api_version() == api_version;
  };
  read_aggregated(fetch(*this, api_version.find('/') == std::string_view::npos ? "/api" : "/apis", deadline),
                  resources);
  // The aggregated list lags behind new CRDs and unwell extension servers.
  if (std::ranges::none_of(resources, wanted)) read_version(*this, std::string{api_version}, deadline, resources);
  known.learn(resources);
  if (const auto found = std::ranges::find_if(resources, wanted); found != resources.end()) return *found;

  const auto other = std::ranges::find(resources, kind, &Resource::kind);
  const std::string message = detail::format(
      "the server does not serve the kind {} in {}; {}", detail::json_quoted(kind), detail::json_quoted(api_version),
      other != resources.end() ? "it has one in " + detail::json_quoted(other->api_version())
                               : "install its CRD, or check the spelling");
  throw ApiError(message, {.code = 404, .message = message, .reason = "NotFound", .status = "Failure"}, true);
}

std::vector<Resource> Client::discover() const {
  const Instant deadline = detail::deadline_of(*this);
  std::vector<Resource> resources;
  for (const char* root : {"/api", "/apis"}) {
    const Json document = fetch(*this, root, deadline);
    read_aggregated(document, resources);
    for (const Json& version : member(document, "versions")) {
      if (version.is_string()) read_version(*this, version.get<std::string>(), deadline, resources);
    }
    for (const Json& group : member(document, "groups")) {
      for (const Json& version : member(group, "versions")) {
        try {
          read_version(*this, text_at(version, "groupVersion"), deadline, resources);
        } catch (const ApiError& error) {
          if (error.code() != 503) throw;  // One extension server that is down should not hide the rest.
        }
      }
    }
  }
  view_->session->known_kinds().learn(resources);
  return resources;
}

}  // namespace skeg
