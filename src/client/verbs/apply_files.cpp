#include <algorithm>
#include <map>
#include <tuple>

#include <skeg/client/manifests.hpp>
#include <skeg/model/codec.hpp>
#include <skeg/model/detail/format.hpp>

#include "client/requests/refusal.hpp"
#include "client/requests/session.hpp"
#include "client/verbs/target.hpp"

namespace skeg {
namespace {

using VersionAndKind = std::pair<std::string, std::string>;

bool is_crd(const Object& object) {
  return object.kind == "CustomResourceDefinition" && object.apiVersion.starts_with("apiextensions.k8s.io/");
}

bool goes_first(const Manifest& manifest) {
  const Object& object = manifest.object;
  return is_crd(object) || (object.kind == "Namespace" && object.apiVersion == "v1");
}

Json field_of(const Json& value, const char* pointer) {
  const Json::json_pointer path{pointer};
  return value.contains(path) ? value[path] : Json();
}

std::string text_of(const Json& value, const char* pointer) {
  const Json field = field_of(value, pointer);
  return field.is_string() ? field.get<std::string>() : "";
}

/// The kinds that the CRDs among the manifests will make the server serve, with their scopes.
std::map<VersionAndKind, Resource> promised_kinds(const std::vector<Manifest>& manifests) {
  std::map<VersionAndKind, Resource> kinds;
  for (const auto& [object, source] : manifests) {
    if (!is_crd(object)) continue;
    for (const Json& version : field_of(object.fields, "/spec/versions")) {
      if (field_of(version, "/served") != true) continue;
      const Resource resource{.group = text_of(object.fields, "/spec/group"),
                              .version = text_of(version, "/name"),
                              .kind = text_of(object.fields, "/spec/names/kind"),
                              .plural = text_of(object.fields, "/spec/names/plural"),
                              .namespaced = text_of(object.fields, "/spec/scope") != "Cluster"};
      kinds[{resource.api_version(), resource.kind}] = resource;
    }
  }
  return kinds;
}

/// Runs `step`, and puts the manifest's place in front of any error.
void at(const Manifest& manifest, const std::function<void()>& step) {
  const auto placed = [&](const Error& error) { return manifest.source + ": " + error.what(); };
  try {
    step();
  } catch (const ApiError& error) {
    throw ApiError(placed(error), error.status(), error.kind_missing(), error.refusal());
  } catch (const TransportError& error) {
    throw TransportError(placed(error), error.may_have_landed());
  } catch (const TimedOut& error) {
    throw TimedOut(placed(error));
  } catch (const UsageError& error) {
    throw ParseError(placed(error));
  }
}

/// Finds what would otherwise stop the run halfway: unknown kinds, impossible names, and an object given twice, whose
/// second apply would drop the fields of the first.
void check(const Client& client, const std::vector<Manifest>& manifests,
           const std::map<VersionAndKind, Resource>& promised) {
  std::map<std::tuple<std::string, std::string, Key>, const Manifest*> seen;
  for (const Manifest& manifest : manifests) {
    at(manifest, [&] {
      const Object& object = manifest.object;
      const auto promise = promised.find({object.apiVersion, object.kind});
      const Resource resource =
          promise != promised.end() ? promise->second : client.resolve(object.apiVersion, object.kind);
      detail::Call call =
          call_on(client, resource, detail::Verb::patch, {object.metadata.namespace_, object.metadata.name});
      call.patch_type = PatchType::apply;
      request_target(call);
      const auto [first, added] = seen.emplace(std::tuple{resource.group, resource.kind, call.key}, &manifest);
      if (!added && !equal(first->second->object, object)) {
        throw UsageError(describe(call) + ": the same object is given differently at " + first->second->source);
      }
    });
  }
}

void await_established(const Client& client, const Object& crd) {
  const auto established = [](const Object& live) {
    for (const Json& condition : field_of(live.fields, "/status/conditions")) {
      const std::string type = text_of(condition, "/type");
      const std::string status = text_of(condition, "/status");
      if (type == "NamesAccepted" && status == "False") {
        throw UsageError("the CRD's names are not accepted: " + detail::printable({}, text_of(condition, "/message")));
      }
      if (type == "Established" && status == "True") return true;
    }
    return false;
  };
  if (established(crd)) return;
  client.of(client.resolve(crd.apiVersion, crd.kind))
      .wait_for(crd.metadata.name, established, detail::View::of(client).timeout);
}

/// A CRD is established a moment before every part of the server knows it.
Object apply_new_kind(const Client& client, const Object& object, const WriteOptions& options) {
  constexpr std::chrono::milliseconds pause{100};
  for (const detail::Instant deadline = detail::deadline_of(client);;) {
    try {
      return client.apply(object, options);
    } catch (const ApiError& error) {
      if (!error.kind_missing() || detail::now() + pause >= deadline) throw;
    }
    sleep_until(detail::now() + pause, detail::stop_token_of(client), detail::Call{.path = "/apis"});
  }
}

}  // namespace

std::vector<Object> Client::apply_files(const std::filesystem::path& file_or_folder,
                                        const WriteOptions& options) const {
  std::vector<Manifest> manifests = read_manifests(file_or_folder);
  const std::map<VersionAndKind, Resource> promised = promised_kinds(manifests);
  check(*this, manifests, promised);
  const std::size_t first = manifests.size() - std::ranges::stable_partition(manifests, goes_first).size();

  std::vector<Object> applied;
  const auto apply_up_to = [&](std::size_t end) {
    while (applied.size() < end) {
      const Manifest& manifest = manifests[applied.size()];
      const bool is_new = !options.dry_run && promised.contains({manifest.object.apiVersion, manifest.object.kind});
      at(manifest, [&] {
        applied.push_back(is_new ? apply_new_kind(*this, manifest.object, options) : apply(manifest.object, options));
      });
    }
  };
  apply_up_to(first);
  for (std::size_t i = 0; i < first && !options.dry_run; ++i) {
    if (is_crd(applied[i])) at(manifests[i], [&] { await_established(*this, applied[i]); });
  }
  apply_up_to(manifests.size());
  return applied;
}

}  // namespace skeg
