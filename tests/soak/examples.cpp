// What the soak asks of the example operators.

#include "control/pass/fingerprinter.hpp"
#include "soak/inspection.hpp"
#include "support/text/base64.hpp"

namespace skeg::soak {
namespace {

Collection example_kind(const std::string& kind, const std::string& plural) {
  return {"skeg.example/v1", kind, plural};
}

Workload widgets() {
  return {
      .program = "widget-operator",
      .flags = {"--shards=6"},
      .parents = example_kind("Widget", "widgets"),
      .namespace_ = "widgets",
      .children = {{config_maps, yaml("data: {message: spoiled}")}},
      .invent = [](const std::string&,
                   Dice& dice) { return Json{{"spec", {{"message", dice.word("m")}, {"replicas", dice.below(5)}}}}; },
      .demand = yaml("spec: {message: unheard}"),
      .expect =
          [](const Json& widget, Inspection& check) {
            check.has({{"/status/ready", true}, {"/status/observedGeneration", field(widget, "/metadata/generation")}});
            check.child(config_maps, text(widget, "/metadata/name"),
                        {{"/data/message", text(widget, "/spec/message")},
                         {"/data/replicas", field(widget, "/spec/replicas").dump()}});
          }};
}

Workload documents() {
  return {.program = "document-operator",
          .parents = example_kind("Document", "documents"),
          .namespace_ = "documents",
          .invent = [](const std::string&,
                       Dice& dice) { return Json{{"spec", {{"title", dice.word("t")}, {"hide", dice.chance(50)}}}}; },
          .demand = yaml("spec: {title: unheard}"),
          .expect =
              [](const Json& document, Inspection& check) {
                check.ready(true);
                check.has({{"/status/hidden", field(document, "/spec/hide")},
                           {"/metadata/finalizers", Json::array({"skeg.example/document"})}});
              }};
}

Workload buckets_in(const std::filesystem::path& root) {
  return {.program = "bucket-operator",
          .flags = {"--shards=6"},
          .parents = example_kind("Bucket", "buckets"),
          .namespace_ = "buckets",
          .children = {{secrets, yaml("stringData: {password: changed}"), "-password"}},
          .invent = [](const std::string&, Dice& dice) { return Json{{"spec", {{"quotaGiB", 1 + dice.below(999)}}}}; },
          .demand = yaml("spec: {quotaGiB: 1000}"),
          .expect =
              [](const Json& bucket, Inspection& check) {
                check.ready(true);
                const Json secret = check.child(secrets, text(bucket, "/metadata/name") + "-password", Json::object());
                check.file(text(bucket, "/status/id"), "settings",
                           "password=" + detail::base64_decode(text(secret, "/data/password")).value_or("") +
                               "\nquota=" + field(bucket, "/spec/quotaGiB").dump() + "\n");
              },
          .outside = root};
}

const Collection deployments{"apps/v1", "Deployment", "deployments"};
const Collection services{"v1", "Service", "services"};
constexpr std::size_t theme_count = 4;

void write_theme(const Api& api, const std::string& name, const std::string& page) {
  api.apply({config_maps, "websites", name}, {{"data", {{"index.html", page}}}});
}

void expect_website(const Json& site, Inspection& check) {
  const std::string name = text(site, "/metadata/name");
  const bool exposed = field(site, "/spec/expose") == true;
  std::string pages;
  for (const Json& theme : check.all(config_maps, "websites")) {
    if (text(theme, "/metadata/name") == text(site, "/spec/theme")) pages = theme.at("data").dump();
  }
  const auto stored_key = [&](const std::stop_token&) {
    for (const Json& secret : check.all(secrets, "")) {
      if (text(secret, "/metadata/name") != "website-operator-fingerprint-key") continue;
      return detail::base64_decode(text(secret, "/data/key")).value_or("");
    }
    return std::string("none yet");
  };
  const std::string fingerprint = detail::Fingerprinter{.key = stored_key}.of(
      {.group = "skeg.example", .plural = "websites"}, {"websites", name}, pages, {});
  check.ready(true);
  check.has({{"/status/url", exposed ? Json("https://" + text(site, "/spec/host")) : Json()}});
  check.child(deployments, name,
              {{"/spec/replicas", field(site, "/spec/replicas")},
               {"/spec/template/metadata/annotations/skeg.example~1theme", fingerprint},
               {"/spec/template/spec/volumes/0/configMap/name", text(site, "/spec/theme")}});
  if (exposed) check.child(services, name, {{"/spec/selector/skeg.example~1website", text(site, "/metadata/uid")}});
}

Workload websites() {
  return {.program = "website-operator",
          .parents = example_kind("Website", "websites"),
          .namespace_ = "websites",
          .children = {{deployments, yaml("spec: {replicas: 2}")},
                       {services, yaml("spec: {selector: {skeg.example/website: spoiled}}")}},
          .prepare =
              [](const Api& api) {
                for (std::size_t i = 0; i < theme_count; ++i) write_theme(api, "theme" + std::to_string(i), "first");
              },
          .change_input =
              [](const Api& api, Dice& dice) {
                const std::string name = dice.word("theme", theme_count);
                write_theme(api, name, dice.word("page"));
              },
          .invent =
              [](const std::string& name, Dice& dice) {
                // Few sites have a Pod, as a rollout costs the control plane far more than it does the operator.
                return Json{{"spec",
                             {{"host", name + ".example"},
                              {"theme", dice.word("theme", theme_count)},
                              {"replicas", dice.chance(80) ? 0 : 1},
                              {"expose", dice.chance(50)}}}};
              },
          .demand = yaml("spec: {replicas: 3}"),
          .expect = expect_website};
}

constexpr const char* mirror_to = "/metadata/annotations/skeg.example~1mirror-to";

void expect_mirrored(const Json& secret, Inspection& check) {
  if (text(secret, mirror_to).empty()) return check.has({{"/metadata/finalizers", nullptr}});
  for (const Json& target : check.all(namespaces, "")) {
    if ("team=" + text(target, "/metadata/labels/team") != text(secret, mirror_to)) continue;
    check.child(secrets, text(secret, "/metadata/name"), {{"/data", field(secret, "/data")}},
                text(target, "/metadata/name"));
  }
}

Workload mirrors() {
  const auto join = [](const Api& api, const std::string& name, const std::string& team) {
    api.merge(
        {namespaces, "", name},
        {{"metadata", {{"labels", {{"team", team}}}, {"annotations", {{"skeg.example/mirror-from", "originals"}}}}}});
  };
  return {.program = "secret-mirror",
          .flags = {"--shards=6"},
          .parents = secrets,
          .namespace_ = "originals",
          .children = {{secrets, yaml("stringData: {value: spoiled}")}},
          .child_namespaces = {"team0", "team1", "roaming0", "roaming1"},
          .prepare =
              [join](const Api& api) {
                for (const char* name : {"team0", "team1"}) join(api, name, name);
              },
          .change_input =
              [join](const Api& api, Dice& dice) {
                const std::string name = dice.word("roaming", 2);
                join(api, name, dice.word("team", 3));
              },
          .invent =
              [](const std::string&, Dice& dice) {
                Json secret{{"data", {{"value", detail::base64_encode(dice.word("value"))}}}};
                // Without the annotation it leaves the controller's selection.
                if (dice.chance(85)) secret[Json::json_pointer(mirror_to)] = dice.word("team=team", 2);
                return secret;
              },
          .demand = yaml("{metadata: {annotations: {skeg.example/mirror-to: team=team0}}, stringData: {value: new}}"),
          .expect = expect_mirrored};
}

// Each write goes through the conversion and both admission webhooks. The labels say what must be stored.
Workload backups() {
  return {.program = "webhook-operator",
          .webhooks = true,
          .parents = example_kind("Backup", "backups"),
          .namespace_ = "backups",
          .written_as = "skeg.example/v1alpha1",
          .invent =
              [](const std::string& name, Dice& dice) {
                const std::string folder = dice.chance(50) ? dice.word("f") : "";
                return Json{{"metadata", {{"labels", {{"folder", folder.empty() ? "backups" : folder}}}}},
                            {"spec", {{"target", folder.empty() ? name : name + "/" + folder}}}};
              },
          .demand = yaml("spec: {folder: null}"),
          .expect =
              [](const Json& backup, Inspection& check) {
                check.has({{"/spec/bucket", text(backup, "/metadata/name")},
                           {"/spec/folder", text(backup, "/metadata/labels/folder")}});
              }};
}

}  // namespace

std::vector<Workload> example_workloads(const std::filesystem::path& buckets) {
  return {widgets(), documents(), buckets_in(buckets), websites(), mirrors(), backups()};
}

}  // namespace skeg::soak
