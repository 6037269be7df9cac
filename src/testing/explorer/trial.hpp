#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <skeg/testing/explorer.hpp>

#include "testing/explorer/allowance.hpp"
#include "testing/explorer/census.hpp"
#include "testing/explorer/end_state.hpp"
#include "testing/explorer/faults/fault.hpp"

namespace skeg::detail {

/// What all runs of one exploration share.
struct TrialSetting {
  const std::function<Operator()>& make_operator;
  const std::vector<testing::Stage>& scenario;
  const testing::ExploreOptions& options;
  testing::Cluster& cluster;
  Client admin;
  ControlledKinds controlled;
  std::map<std::string, Client> other_admins;  ///< By the names of their clusters.
};

/// How a stage settled for the second time, after a fault by hand.
struct Aftermath {
  std::size_t stage = 0;
  Allowance allowance{};
  EndState state{};
};

struct TrialResult {
  std::vector<EndState> states{};  ///< Of the stages that settled.
  std::optional<Aftermath> aftermath{};
  std::vector<StageActivity> activity{};
  std::string problem{};  ///< Why it ended early, if it did.
  bool fired = false;
  std::vector<std::string> trace{};
};

/// Runs the scenario once, in a new namespace, and then removes all that it made. The test clock starts `head_start`
/// ahead of the real one.
TrialResult run_trial(const TrialSetting& setting, const Fault& fault, Duration head_start = {});

}  // namespace skeg::detail
