#include "support/system/scratch_folder.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <skeg/model/error.hpp>

#include "support/text/base64.hpp"

namespace skeg::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "skeg-scratch-";
/// Written once the owner holds the lock, so a folder that is still being set up is not taken for a stale one.
constexpr const char* marker = ".locked-by-its-owner";

Descriptor open_folder(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// The kernel drops a lock when its holder dies. A process id would not do: ids are reused, and differ in containers.
void sweep(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored), end; entry != end; entry.increment(ignored)) {
    const fs::path& path = entry->path();
    if (!path.filename().string().starts_with(prefix) || !fs::exists(path / marker, ignored)) continue;
    const Descriptor folder = open_folder(path);
    struct stat facts{};
    const bool ours = folder && ::fstat(folder.get(), &facts) == 0 && facts.st_uid == ::geteuid();
    if (ours && ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(path, ignored);
  }
}

void set_text(Json& object, const std::string& name, const std::string& text) {
  if (!text.empty()) object[name] = text;
}

void set_pem(Json& object, const std::string& name, const std::string& text, const fs::path& file) {
  set_text(object, name + "-data", base64_encode(text));
  if (text.empty() && !file.empty()) object[name] = fs::absolute(file).string();
}

Json exec_entry(const ExecPlugin& plugin) {
  constexpr std::array modes{"Never", "IfAvailable", "Always"};
  Json entry{{"apiVersion", plugin.api_version},
             {"command", plugin.command},
             {"args", plugin.args},
             {"interactiveMode", modes.at(static_cast<std::size_t>(plugin.interactive))},
             {"provideClusterInfo", plugin.provide_cluster_info}};
  for (const auto& [name, value] : plugin.env) entry["env"].push_back({{"name", name}, {"value", value}});
  set_text(entry, "installHint", plugin.install_hint);
  return entry;
}

}  // namespace

ScratchFolder::ScratchFolder(const fs::path& parent) {
  sweep(parent);
  std::string name = fs::absolute(parent / prefix).string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw Error("cannot make a folder in " + parent.string() + ": " + std::generic_category().message(errno));
  }
  path_ = name;
  lock_ = open_folder(path_);
  if (::flock(lock_.get(), LOCK_EX) == 0) write(marker, "");
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::fresh_path(std::string_view stem) const {
  return path_ / (std::string(stem) + "-" + std::to_string(++count_));
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view text) const {
  fs::path path = path_ / name;
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush)) throw Error("cannot write " + path.string());
  return path;
}

fs::path ScratchFolder::write_kubeconfig(const Config& config) const {
  Json cluster{{"server", config.server}};
  set_pem(cluster, "certificate-authority", config.tls.ca, config.tls.ca_file);
  set_text(cluster, "tls-server-name", config.tls.server_name);
  if (config.tls.insecure_skip_verify) cluster["insecure-skip-tls-verify"] = true;
  set_text(cluster, "proxy-url", config.proxy_url);
  if (config.disable_compression) cluster["disable-compression"] = true;
  if (config.exec && !config.exec->cluster_config.is_null()) {
    cluster["extensions"].push_back(
        {{"name", "client.authentication.k8s.io/exec"}, {"extension", config.exec->cluster_config}});
  }

  Json user = Json::object();
  set_pem(user, "client-certificate", config.tls.certificate, config.tls.certificate_file);
  set_pem(user, "client-key", config.tls.key, config.tls.key_file);
  set_text(user, "token", config.token);
  if (!config.token_file.empty()) user["tokenFile"] = fs::absolute(config.token_file).string();
  set_text(user, "username", config.username);
  set_text(user, "password", config.password);
  if (config.exec) user["exec"] = exec_entry(*config.exec);
  set_text(user, "as", config.impersonate.user);
  set_text(user, "as-uid", config.impersonate.uid);
  if (!config.impersonate.groups.empty()) user["as-groups"] = config.impersonate.groups;
  if (!config.impersonate.extra.empty()) user["as-user-extra"] = config.impersonate.extra;

  const auto only = [](const char* field, const Json& value) {
    return Json::array({{{"name", "skeg"}, {field, value}}});
  };
  const Json file{
      {"apiVersion", "v1"},
      {"kind", "Config"},
      {"current-context", "skeg"},
      {"clusters", only("cluster", cluster)},
      {"users", only("user", user)},
      {"contexts", only("context", {{"cluster", "skeg"}, {"user", "skeg"}, {"namespace", config.namespace_}})},
  };
  return write(fresh_path("kubeconfig"), file.dump(2) + "\n");
}

}  // namespace skeg::detail
