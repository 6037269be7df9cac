#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>
#include <skeg/model/yaml.hpp>

#include "host/manifests/manifests.hpp"

namespace skeg::detail {
namespace {

namespace fs = std::filesystem;

// Later releases know their own files by this line, so it must stay as it is.
constexpr std::string_view heading = "# Written by `manifests --output`, which will replace this file.";

constexpr std::array optional_files{"crds.yaml", "extra.yaml", "webhooks.yaml"};

bool is_ours(const fs::path& file) {
  if (!fs::is_regular_file(fs::symlink_status(file))) return false;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string start(byte_order_mark.size() + heading.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
  return start.starts_with(heading) || (start.starts_with(byte_order_mark) && start.ends_with(heading));
}

void refuse_if_foreign(const fs::path& file) {
  if (fs::exists(fs::symlink_status(file)) && !is_ours(file)) {
    throw Error(format("{} was not written by `manifests --output`: move it, or choose another folder", file.string()));
  }
}

// By way of another name, so that a full disk leaves the old file whole.
void replace_file(const fs::path& file, const std::string& text) {
  const fs::path draft = format("{}.{:08x}", file.string(), std::random_device{}());
  std::ofstream stream(draft, std::ios::binary);
  stream << heading << '\n' << text;
  stream.close();
  if (!stream) {
    const std::error_code cause(errno, std::generic_category());
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw fs::filesystem_error("write", file, cause);
  }
  fs::rename(draft, file);
}

}  // namespace

void write_kustomize_folder(const fs::path& folder, std::vector<ManifestFile> files) try {
  Json kustomization{{"apiVersion", "kustomize.config.k8s.io/v1beta1"}, {"kind", "Kustomization"}};
  for (const ManifestFile& file : files) kustomization["resources"].push_back(file.name);
  files.push_back({"kustomization.yaml", to_yaml(kustomization)});

  fs::create_directories(folder);
  for (const ManifestFile& file : files) refuse_if_foreign(folder / file.name);
  // kustomize refuses a folder that has two of its three spellings.
  for (const char* other_spelling : {"kustomization.yml", "Kustomization"}) refuse_if_foreign(folder / other_spelling);

  for (const ManifestFile& file : files) replace_file(folder / file.name, file.text);
  for (const char* name : optional_files) {
    if (std::ranges::count(files, name, &ManifestFile::name) == 0 && is_ours(folder / name)) fs::remove(folder / name);
  }
} catch (const fs::filesystem_error& error) {
  throw Error(format("cannot write {}: {}", error.path1().string(), error.code().message()));
}

}  // namespace skeg::detail
