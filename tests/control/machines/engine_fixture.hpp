#pragma once

#include <gtest/gtest.h>

#include "control/engine/engine.hpp"
#include "support/records.hpp"

namespace skeg::detail {

/// An engine on a clock that only the test moves.
class EngineFixture : public ::testing::Test {
 protected:
  /// Leaves the source live.
  void list(const SourceId& source, std::vector<RecordPtr> records, const std::string& version) {
    engine.begin_list(source);
    sort_by_key(records);
    engine.end_list(source, std::move(records), version, time);
    engine.set_health(source, {.broken = false}, Trouble::none, time);
  }

  Engine::Dispatch take() { return engine.take(0, time).value(); }
  void finish(const Engine::Dispatch& dispatch, const Ending& ending = {}) { engine.finish(dispatch, ending, time, 0); }

  /// Runs every pass that can start, and gives the names of their objects.
  std::vector<std::string> drain(ControllerId controller = 0) {
    std::vector<std::string> names;
    while (const auto dispatch = engine.take(controller, time)) {
      names.push_back(dispatch->subject.key.name);
      finish(*dispatch);
    }
    return names;
  }

  Instant time{std::chrono::hours{1000}};
  Engine engine;
};

}  // namespace skeg::detail
