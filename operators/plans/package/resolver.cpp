#include "plans/package/resolver.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <utility>

#include <skeg/model/error.hpp>

#include "download/download.hpp"
#include "download/url.hpp"
#include "plans/api/tasks.hpp"
#include "plans/package/archive.hpp"

namespace skeg::plans {

/// A package, and where its relative dependencies are: below `folder` on disk, or in `archive` if it came from one.
struct Resolver::Located {
  Package package{};
  std::filesystem::path folder{};
  std::shared_ptr<const Files> archive{};
  std::string archive_name{};

  static Located on_disk(const std::filesystem::path& path);
  static Located unpacked(std::string_view bytes, const std::string& source);
  Located inside(const std::string& relative) const;
};

namespace {

/// `tar czf` of a folder puts everything below that folder's name.
std::string top_of(const Files& files) {
  if (files.empty() || files.contains("operator.yaml")) return "";
  const std::string& last = files.rbegin()->first;
  const std::string top = last.substr(0, last.find('/') + 1);
  return files.contains(top + "operator.yaml") ? top : "";
}

bool has_path_component(const std::string& argument) {
  return argument == "." || argument == ".." || argument.find('/') != std::string::npos;
}

}  // namespace

Package load_archive(std::string_view bytes, const std::string& source) {
  const Files files = unpack_archive(bytes, source);
  return load_package(files, top_of(files), source + "/");
}

Resolver::Located Resolver::Located::on_disk(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) return unpacked(read_file(path), path.string());
  return {.package = load_package(read_folder(path, FolderPart::definition), "", (path / "").string()), .folder = path};
}

Resolver::Located Resolver::Located::unpacked(std::string_view bytes, const std::string& source) {
  const auto files = std::make_shared<const Files>(unpack_archive(bytes, source));
  const std::string top = top_of(*files);
  return {.package = load_package(*files, top, source + "/"), .folder = top, .archive = files, .archive_name = source};
}

Resolver::Located Resolver::Located::inside(const std::string& relative) const {
  const std::filesystem::path path = (folder / relative).lexically_normal();
  if (path.is_absolute() || *path.begin() == "..") throw Error(relative + " is outside the archive " + archive_name);
  if (const auto nested = archive->find(path.string()); nested != archive->end()) {
    return unpacked(nested->second, archive_name + "/" + nested->first);
  }
  const std::string prefix = path == "." ? "" : (path / "").string();
  return {.package = load_package(*archive, prefix, archive_name + "/" + prefix),
          .folder = prefix,
          .archive = archive,
          .archive_name = archive_name};
}

Resolver::Resolver(std::function<Repository()> repository, std::function<void(const std::string&)> warn)
    : repository_(std::move(repository)), warn_(std::move(warn)) {}

Resolver::Located Resolver::locate_release(const std::string& name, const Versions& wanted) {
  const Repository repository = repository_();
  if (!index_) index_ = fetch_index(repository);
  const IndexEntry release = find_release(*index_, name, wanted, repository);
  const std::string source = repository.name + "/" + name;
  if (release.digest.empty()) warn_("the index has no digest for " + source + ", so its archive is not checked");
  Located located = Located::unpacked(download_release(release, repository), source);
  if (located.package.name() != name || !located.package.versions().fits(release.versions)) {
    throw Error("the archive of " + source + release.versions.phrase() + " holds " +
                located.package.version.metadata.name + " instead");
  }
  return located;
}

Resolver::Located Resolver::locate(const std::string& argument, const Versions& wanted, const Located* parent) {
  if (!has_path_component(argument)) return locate_release(argument, wanted);
  Located located;
  if (web::is_http_url(argument)) {
    located = Located::unpacked(web::download(argument), web::shown_url(argument));
  } else if (argument.find("://") != std::string::npos) {
    throw Error(web::shown_url(argument) + " is not an http or https URL");
  } else if (parent != nullptr && parent->archive) {
    located = parent->inside(argument);
  } else if (parent != nullptr && (argument.starts_with("./") || argument.starts_with("../"))) {
    located = Located::on_disk(std::filesystem::weakly_canonical(parent->folder / argument));
  } else {
    located = Located::on_disk(argument);
  }
  if (!located.package.versions().fits(wanted)) {
    warn_(web::shown_url(argument) + " holds " + located.package.version.metadata.name + ", which is not" +
          wanted.phrase());
  }
  return located;
}

Package Resolver::resolve(const std::string& argument, const Versions& wanted) {
  return locate(argument, wanted, nullptr).package;
}

std::vector<Package> Resolver::resolve_with_dependencies(const std::string& argument, const Versions& wanted) {
  std::vector<std::string> trail;
  std::vector<Package> packages;
  collect(locate(argument, wanted, nullptr), trail, packages);
  return packages;
}

void Resolver::collect(Located located, std::vector<std::string>& trail, std::vector<Package>& packages) {
  const std::string name = located.package.version.metadata.name;
  if (auto start = std::ranges::find(trail, name); start != trail.end()) {
    std::string circle;
    for (; start != trail.end(); ++start) circle += *start + " -> ";
    throw Error("the packages depend on each other in a circle: " + circle + name);
  }
  if (std::ranges::any_of(packages, [&](const Package& known) { return known.version.metadata.name == name; })) return;
  trail.push_back(name);
  if (packages.size() + trail.size() > max_packages) throw Error(trail.front() + " needs more than 100 packages");

  for (Task& task : located.package.version.spec.tasks) {
    if (task_kind(task.kind) != TaskKind::child) continue;
    Located child;
    try {
      if (task.spec.package.empty()) throw Error("it names no package");
      child =
          locate(task.spec.package, {.app = task.spec.appVersion, .operator_ = task.spec.operatorVersion}, &located);
    } catch (const Error& error) {
      throw Error("task " + task.name + " of " + name + ": " + error.what());
    }
    if (child.archive && child.archive != located.archive) {
      for (const auto& [path, content] : *child.archive) unpacked_bytes_ += path.size() + content.size();
    } else {
      for (const auto& [key, text] : child.package.version.spec.templates) unpacked_bytes_ += text.size();
    }
    if (++dependencies_ > 10 * max_packages || unpacked_bytes_ > 4 * max_package_bytes) {
      throw Error(trail.front() + " has more than 1,000 KudoOperator tasks or 256 MiB in its dependencies");
    }
    task.spec.package = child.package.name();
    task.spec.appVersion = child.package.version.spec.appVersion;
    task.spec.operatorVersion = child.package.version.spec.version;
    collect(std::move(child), trail, packages);
  }
  trail.pop_back();
  packages.push_back(std::move(located.package));
}

}  // namespace skeg::plans
