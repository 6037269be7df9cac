#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <skeg/testing/cluster.hpp>

#include "stream.hpp"

namespace skeg::test {

using testing::eventually;
using ::testing::HasSubstr;
using ::testing::Not;

testing::Cluster& cluster();

std::vector<std::string> lines_with(const std::string& text, std::string_view part);

/// The number that follows the first `opening` in `text`. Throws if there is none.
std::uint64_t number_after(const std::string& text, std::string_view opening);

/// The talker as a program, in a namespace of its own.
class Talking : public ::testing::Test {
 protected:
  /// Returns once it leads, with its log read up to there.
  void start(StreamKind kind, const std::vector<std::string>& flags = {}, const std::string& redirections = "");

  void create(const std::string& name, const std::map<std::string, std::string>& data) const;

  /// Creates the ConfigMap, and says whether its pass came to the end.
  [[nodiscard]] bool reconciles(const std::string& name, const std::map<std::string, std::string>& data) const;

  /// The value of a series on /metrics, written as there.
  std::uint64_t metric(const std::string& series) const;

  /// Sends SIGTERM, and gives the exit code.
  int stop() const;

  const std::string home = cluster().make_namespace();
  const Client client = cluster().client().in(home);
  std::optional<Stream> stream;
  std::optional<testing::Process> talker;
};

}  // namespace skeg::test
