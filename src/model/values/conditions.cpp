#include <algorithm>
#include <type_traits>
#include <utility>

#include <skeg/model/conditions.hpp>

#include "support/text/utf8.hpp"

namespace skeg {

// The codecs take a Conditions for its only member.
static_assert(std::is_standard_layout_v<Conditions> && sizeof(Conditions) == sizeof(std::vector<Condition>));
constinit const detail::Type Conditions::skeg_type = detail::type_of<std::vector<Condition>>();

const Condition* Conditions::find(std::string_view type) const {
  const auto found = std::ranges::find(items_, type, &Condition::type);
  return found == items_.end() ? nullptr : &*found;
}

bool Conditions::is_true(std::string_view type) const {
  const Condition* condition = find(type);
  return condition && condition->status == "True";
}

bool Conditions::set(Condition condition, const Time& now) {
  // A message often quotes an error, and must never be why a status cannot be stored.
  constexpr std::size_t max_message_bytes = 32768;
  condition.message = detail::to_valid_utf8(condition.message, max_message_bytes);

  const auto old = std::ranges::find(items_, condition.type, &Condition::type);
  if (old != items_.end() && old->status == condition.status && !old->lastTransitionTime.empty()) {
    condition.lastTransitionTime = old->lastTransitionTime;
  }
  if (condition.lastTransitionTime.empty()) condition.lastTransitionTime = now;

  if (old == items_.end()) {
    items_.push_back(std::move(condition));
    return true;
  }
  if (*old == condition) return false;
  *old = std::move(condition);
  return true;
}

bool Conditions::remove(std::string_view type) {
  // `type` may point into one of the items, which erasing moves.
  return std::erase_if(items_, [doomed = std::string{type}](const Condition& item) { return item.type == doomed; }) > 0;
}

}  // namespace skeg
