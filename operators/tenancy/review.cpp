#include "tenancy/review.hpp"

#include <skeg/model/codec.hpp>
#include <skeg/model/json_fields.hpp>

namespace skeg::tenancy {
namespace {

bool is_allowed(const Client& client, const std::string& kind, Json spec, const Deed& deed) {
  spec["resourceAttributes"] = encode(deed);
  const Object review{.apiVersion = "authorization.k8s.io/v1", .kind = kind, .fields = {{"spec", std::move(spec)}}};
  // A review is never stored, and as a dry run it does not count among a pass's writes.
  return value_at(client.create(review, {.dry_run = true}).fields, "status.allowed") == true;
}

}  // namespace

bool may(const Client& client, const Deed& deed) { return is_allowed(client, "SelfSubjectAccessReview", {}, deed); }

bool may(const Client& client, const UserInfo& user, const Deed& deed) {
  const Json subject{{"user", user.username}, {"uid", user.uid}, {"groups", user.groups}, {"extra", user.extra}};
  return is_allowed(client, "SubjectAccessReview", subject, deed);
}

}  // namespace skeg::tenancy
