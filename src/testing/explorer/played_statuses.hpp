#pragma once

#include <string>
#include <vector>

#include "testing/explorer/ledger.hpp"

namespace skeg::detail {

/// Whether a stage wrote its status for an earlier generation. A new object, at generation 1, cannot be in that state.
bool has_outdated_played_status(const LedgerObject& object);

/// The statuses that stages wrote in the role of another controller. That controller would write them again for an
/// object that has been changed or made anew, so after a fault by hand the explorer does.
class PlayedStatuses {
 public:
  explicit PlayedStatuses(const std::vector<LedgerObject>& objects);

  /// Writes them to those of `objects` that have a new UID or generation. False if none has.
  bool play_again(const Client& client, const std::vector<LedgerObject>& objects);

 private:
  struct Played {
    LedgerObject original{};
    std::string last_written_for{};
  };

  std::vector<Played> played_;
};

}  // namespace skeg::detail
