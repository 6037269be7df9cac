#pragma once

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "harness/files/step.hpp"
#include "support/system/scratch_folder.hpp"

namespace skeg::harness {

struct Case {
  std::string name{};
  /// The entry of `testDirs` that it came from.
  std::string group{};
  std::filesystem::path directory{};
  /// Chosen before the files are read, since templates may use it.
  std::string namespace_name{};
  std::vector<Step> steps{};
};

/// All that a suite's files say.
struct Plan {
  std::vector<Document> crds{};
  std::vector<Document> manifests{};
  std::vector<Case> cases{};
};

/// What the name of an entry in a case's folder says.
struct EntryName {
  /// Without leading zeros; empty if it has none.
  std::string number{};
  std::string name{};
  Role role = Role::apply;
};

/// Reads "01-assert-pods.yaml" and the like. Nullopt if it cannot be part of a step.
std::optional<EntryName> parse_entry_name(std::string_view text);

/// Reads every file that the run needs, and touches no cluster. Archives are unpacked in `scratch`. Throws `Error`.
Plan read_plan(const Suite& suite, const detail::ScratchFolder& scratch, const Log& log, const std::stop_token& stop);

/// What each step would do, a line for each thing.
std::string outline(const Plan& plan);

}  // namespace skeg::harness
