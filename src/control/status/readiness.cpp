#include <skeg/control/readiness.hpp>
#include <skeg/model/detail/format.hpp>
#include <skeg/model/json_fields.hpp>

#include "control/status/verdict.hpp"

namespace skeg::detail {

Outcome readiness_of(const Json& object) {
  const Verdict verdict = verdict_on(object);
  if (verdict.health == Verdict::Health::current) return done();
  std::string message = format("{} {}: {}", text_at(object, "kind"), text_at(object, "metadata.name"), verdict.message);
  return (verdict.health == Verdict::Health::failed ? skeg::failed : skeg::waiting)(verdict.reason, std::move(message));
}

}  // namespace skeg::detail
