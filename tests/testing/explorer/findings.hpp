#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <skeg/testing/explorer.hpp>

namespace skeg::test {

inline std::vector<std::string> ids(const testing::Exploration& found, testing::ExploredRun::Verdict verdict) {
  std::vector<std::string> chosen;
  for (const testing::ExploredRun& run : found.runs) {
    if (run.verdict == verdict) chosen.push_back(run.id);
  }
  return chosen;
}

inline void expect_failure(const testing::Exploration& found, const std::string& id, const std::string& problem) {
  EXPECT_FALSE(found.passed());
  EXPECT_THAT(ids(found, testing::ExploredRun::Verdict::failed), ::testing::ElementsAre(id)) << found.report();
  EXPECT_THAT(found.report(), ::testing::HasSubstr(problem));
  EXPECT_THAT(found.report(), ::testing::HasSubstr("SKEG_REPLAY=" + id + "\n"));
}

}  // namespace skeg::test
