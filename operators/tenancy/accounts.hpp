#pragma once

#include <memory>
#include <optional>
#include <string>

#include <skeg/host/operator.hpp>

// Whose rights the objects of a Bundle or an Instance are written with. Both kinds have `spec.serviceAccountName`.
namespace skeg::tenancy {

inline constexpr const char* no_account =
    "set spec.serviceAccountName, or run the operator with --default-service-account";

/// What applies to an object that names no account. With neither, it has no rights.
struct Accounts {
  std::string default_service_account{};
  bool use_own_identity = false;

  /// Empty for the operator itself, and for nobody.
  std::string name_for(const std::string& named) const { return named.empty() ? default_service_account : named; }

  bool has_rights(const std::string& named) const { return use_own_identity || !name_for(named).empty(); }

  /// `own` is how the operator acts as itself. Throws `UsageError` unless `has_rights`.
  Access access_for(const std::string& named, PassBase& pass, const Access& own) const;

  /// For `Controller::deletes_as`, with the same exception.
  Key key_for(const std::string& named) const;

  /// Throws `UsageError` if both are set.
  void check() const;
};

/// Adds the two flags, which write to `accounts`. `kind` is as in "a Bundle".
void add_flags(Operator& op, const std::shared_ptr<Accounts>& accounts, const std::string& kind);

/// Lets the controller act as its objects' accounts, and watch whatever those write.
template <class T>
void act_as_accounts(Controller<T>& controller, const std::shared_ptr<Accounts>& accounts) {
  controller.deletes_as([accounts](const T& object) { return accounts->key_for(object.spec.serviceAccountName); })
      .allow({.resource = "serviceaccounts", .verbs = {"impersonate"}})
      .allow({.group = "*", .resource = "*", .verbs = {"list", "watch"}});
}

/// Keeps a Bundle or an Instance that `account` is about to write from having more rights than that: it gets the same
/// account, unless it names one that `account` may impersonate. Throws the denial as an `ApiError` otherwise.
///
/// `body` holds `spec`, and `client` acts as `account`. Other kinds stay as they are, and so does everything if
/// `account` is empty.
void confine(Json& body, const Resource& resource, const std::string& account, const Client& client);

}  // namespace skeg::tenancy
