#include "testing/explorer/played_statuses.hpp"

#include <algorithm>
#include <cstdint>

#include <skeg/model/json_fields.hpp>

#include "support/text/json.hpp"
#include "testing/explorer/authorship.hpp"
#include "testing/explorer/census.hpp"
#include "testing/explorer/faults/hand_writes.hpp"

namespace skeg::detail {
namespace {

std::int64_t generation_in(const Json& object) { return integer_at(object, "metadata.generation").value_or(0); }

std::string uid_and_generation(const Json& object) {
  return text_at(object, "metadata.uid") + " " + std::to_string(generation_in(object));
}

/// The status of `original`, as far behind the generation of `now` as it was behind its own.
Json status_moved_to(const Json& original, const Json& now) {
  Json status = member(original, "status");
  const auto shift = [&](Json& holder) {
    if (const auto observed = integer_at(holder, "observedGeneration")) {
      holder["observedGeneration"] =
          std::max<std::int64_t>(0, *observed + generation_in(now) - generation_in(original));
    }
  };
  shift(status);
  if (member(status, "conditions").is_array()) std::ranges::for_each(status["conditions"], shift);
  return status;
}

}  // namespace

bool has_outdated_played_status(const LedgerObject& object) {
  const std::int64_t generation = generation_in(object.content);
  const auto is_outdated = [&](const Json& holder) {
    return integer_at(holder, "observedGeneration").value_or(generation) < generation;
  };
  const Json& status = member(object.content, "status");
  return scenario_wrote_status(object) &&
         (is_outdated(status) || std::ranges::any_of(items_at(status, "conditions"), is_outdated));
}

PlayedStatuses::PlayedStatuses(const std::vector<LedgerObject>& objects) {
  for (const LedgerObject& object : objects) {
    if (scenario_wrote_status(object)) played_.push_back({object, uid_and_generation(object.content)});
  }
}

bool PlayedStatuses::play_again(const Client& client, const std::vector<LedgerObject>& objects) {
  bool wrote = false;
  for (Played& played : played_) {
    const LedgerObject* now = find_namesake(objects, played.original);
    if (now == nullptr || uid_and_generation(now->content) == played.last_written_for) continue;
    const Json status = status_moved_to(played.original.content, now->content);
    played.last_written_for = uid_and_generation(put_status(client, *now, status));
    wrote = true;
  }
  return wrote;
}

}  // namespace skeg::detail
