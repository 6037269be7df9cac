#include "testing/assets.hpp"

#include <cctype>

#include <skeg/model/error.hpp>

#include "support/system/subprocess.hpp"

namespace skeg::detail {

std::filesystem::path find_asset(const std::string& name, const Environment& environment) {
  std::string variable = "TEST_ASSET_";
  for (const unsigned char c : name) variable += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  if (const std::filesystem::path chosen = environment(variable.c_str()); !chosen.empty()) {
    if (!std::filesystem::is_regular_file(chosen))
      throw Error(variable + " names " + chosen.string() + ", which is not a file");
    return std::filesystem::absolute(chosen);
  }
  // kubebuilder's folder has no controller manager, so a program that it lacks is looked for further on.
  const auto folders = environment("KUBEBUILDER_ASSETS") + ":" + environment("PATH") + ":" SKEG_ASSETS_DIR;
  if (auto found = find_program(name, folders)) return *found;
  throw Error("cannot find " + name + ": put it in PATH or KUBEBUILDER_ASSETS, or set " + variable + " to its path");
}

}  // namespace skeg::detail
