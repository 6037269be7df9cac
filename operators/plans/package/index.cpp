#include "plans/package/index.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <skeg/model/error.hpp>
#include <skeg/model/time.hpp>
#include <skeg/model/yaml.hpp>

#include "download/download.hpp"
#include "download/url.hpp"
#include "gotemplate/semver.hpp"
#include "plans/package/archive.hpp"
#include "plans/package/field.hpp"
#include "support/text/text.hpp"

namespace skeg::plans {
namespace {

/// "1.2" asks for 1.2.0 and v1.2.0 too. Build metadata has no order, so it has to be spelt out.
bool version_fits(const std::string& version, const std::string& wanted) {
  if (wanted.empty() || wanted == version) return true;
  return wanted.find('+') == std::string::npos && gotemplate::parse_version(wanted) &&
         std::is_eq(compare_versions(version, wanted));
}

void sort_releases(std::vector<IndexEntry>& releases) {
  std::stable_sort(releases.begin(), releases.end(),
                   [](const IndexEntry& a, const IndexEntry& b) { return is_newer(a.versions, b.versions); });
}

IndexEntry release_in(const Field& entry, const std::string& name) {
  return {.name = name,
          .versions = {.app = entry["appVersion"].text(), .operator_ = entry["operatorVersion"].required_text()},
          .description = entry["description"].text(),
          .maintainers = entry["maintainers"].json(),
          .urls = entry["urls"].texts(),
          .digest = entry["digest"].text(),
          .removed = entry["removed"].flag().value_or(false)};
}

Json release_tree(const IndexEntry& release) {
  Json tree = {{"name", release.name}, {"operatorVersion", release.versions.operator_}, {"urls", release.urls}};
  if (!release.versions.app.empty()) tree["appVersion"] = release.versions.app;
  if (!release.description.empty()) tree["description"] = release.description;
  if (!release.maintainers.empty()) tree["maintainers"] = release.maintainers;
  if (!release.digest.empty()) tree["digest"] = release.digest;
  if (release.removed) tree["removed"] = true;
  return tree;
}

}  // namespace

bool Versions::fits(const Versions& wanted) const {
  return version_fits(app, wanted.app) && version_fits(operator_, wanted.operator_);
}

std::string Versions::phrase() const {
  std::string text = app.empty() ? "" : " of app version " + app;
  if (!operator_.empty()) text += (app.empty() ? " of operator version " : " and operator version ") + operator_;
  return text;
}

std::weak_ordering compare_versions(const std::string& a, const std::string& b) {
  const auto first = gotemplate::parse_version(a);
  const auto second = gotemplate::parse_version(b);
  if (!first || !second) return first.has_value() <=> second.has_value();
  return *first <=> *second;
}

bool is_newer(const Versions& a, const Versions& b) {
  const std::weak_ordering by_app = compare_versions(a.app, b.app);
  return std::is_gt(std::is_eq(by_app) ? compare_versions(a.operator_, b.operator_) : by_app);
}

Index parse_index(std::string_view text, const std::string& file) {
  const Json tree = parse_mapping(text, file);
  const Field root(tree, file);
  root["apiVersion"].required_text();
  Index index;
  for (const auto& [name, entries] : root["entries"].entries()) {
    std::vector<IndexEntry>& releases = index[name];
    for (const Field& entry : entries.items()) releases.push_back(release_in(entry, name));
    sort_releases(releases);
  }
  return index;
}

Index fetch_index(const Repository& repository) {
  const std::string url = web::url_below(repository.url, "index.yaml");
  return parse_index(web::download(url), web::shown_url(url));
}

std::string index_text(const Index& index) {
  Json entries = Json::object();
  for (const auto& [name, releases] : index) {
    for (const IndexEntry& release : releases) entries[name].push_back(release_tree(release));
  }
  return to_yaml({{"apiVersion", "v1"}, {"entries", entries}, {"generated", Time::now().str()}});
}

void merge_index(Index& index, const Index& more) {
  for (const auto& [name, additions] : more) {
    std::vector<IndexEntry>& releases = index[name];
    std::set<std::pair<std::string, std::string>> known;
    for (const IndexEntry& release : releases) known.emplace(release.versions.app, release.versions.operator_);
    for (const IndexEntry& release : additions) {
      if (known.emplace(release.versions.app, release.versions.operator_).second) releases.push_back(release);
    }
    sort_releases(releases);
  }
}

IndexEntry find_release(const Index& index, const std::string& name, const Versions& wanted,
                        const Repository& repository) {
  const auto releases = index.find(name);
  if (releases == index.end()) {
    throw Error("the repository " + repository.name + " has no package " + name + "; a folder is written ./" + name);
  }
  bool removed = false;
  for (const IndexEntry& release : releases->second) {
    if (!release.versions.fits(wanted)) continue;
    if (!release.removed) return release;
    removed = true;
  }
  throw Error("the repository " + repository.name + (removed ? " has removed " : " has no ") + name + wanted.phrase());
}

std::string release_url(const std::string& listed, const std::string& base) {
  return listed.find("://") == std::string::npos ? web::url_below(base, listed) : listed;
}

std::string download_release(const IndexEntry& release, const Repository& repository) {
  std::string digest = detail::lower_case(release.digest);
  if (digest.starts_with("sha256:")) digest.erase(0, 7);
  std::vector<std::string> failures;
  for (const std::string& listed : release.urls) {
    const std::string url = web::with_credentials_of(repository.url, release_url(listed, repository.url));
    try {
      std::string bytes = web::download(url);
      const std::string found = archive_digest(bytes);
      if (digest.empty() || found == digest) return bytes;
      throw Error(web::shown_url(url) + " has the digest " + found + ", but the index says " + digest);
    } catch (const Error& error) {
      failures.emplace_back(error.what());
    }
  }
  throw Error(failures.empty() ? "the index lists no URL for " + release.name + release.versions.phrase()
                               : detail::joined(failures, "; "));
}

}  // namespace skeg::plans
