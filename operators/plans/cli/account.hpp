#pragma once

#include <functional>
#include <string>

#include "plans/cli/needs.hpp"
#include "plans/cli/session.hpp"

// The ServiceAccount that this program makes for an Instance. Its roles are written with the caller's credentials, so
// the server refuses any right that the caller lacks.
namespace skeg::plans::cli {

/// Whether the manager's flags give rights to an Instance that names no account.
bool manager_has_fallback(const Session& session, const Instance& instance, bool namespace_exists);

/// Throws, naming the flag, if the needs go beyond the namespace and that is not `allowed`.
void check_scope(const Needs& needs, bool allowed);

/// Makes an account with these rights, and calls `store` to put its name into the Instance. If anything fails it is
/// deleted again.
Instance with_new_account(const Client& client, const std::string& instance, const Needs& needs,
                          const std::function<Instance(const std::string& account)>& store);

/// Whether the Instance's account was made here, as far as the caller can see.
bool has_made_account(const Client& client, const Instance& instance);

bool account_exists(const Client& client, const Instance& instance);

/// Where the needs for more rights come from.
enum class Source { chosen_by_caller, as_last_granted };

/// Adds to the roles of such an account what they lack. Rights are never taken away: objects of earlier runs remain.
void widen_account(const Client& client, const Instance& instance, const Needs& needs, Source source,
                   bool cluster_rights);

}  // namespace skeg::plans::cli
