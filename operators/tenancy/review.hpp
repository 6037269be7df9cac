#pragma once

#include <string>

#include <skeg/client/client.hpp>
#include <skeg/host/webhooks.hpp>

// Questions to the API server's authorizer.
namespace skeg::tenancy {

struct Deed {
  std::string verb{};
  std::string group{};
  std::string resource{};
  std::string subresource{};
  std::string namespace_{};
  std::string name{};
};

inline Deed impersonating(const Key& account) {
  return {.verb = "impersonate", .resource = "serviceaccounts", .namespace_ = account.namespace_, .name = account.name};
}

/// Whether the client itself may.
bool may(const Client& client, const Deed& deed);

/// Whether `user` may. The client needs the right to create SubjectAccessReviews.
bool may(const Client& client, const UserInfo& user, const Deed& deed);

}  // namespace skeg::tenancy
