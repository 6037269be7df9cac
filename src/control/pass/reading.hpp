#pragma once

#include <string_view>
#include <vector>

#include "control/pass/pass_state.hpp"

// Tracked reads: each makes the pass depend on what it gave.
namespace skeg::detail {

/// What a binding is wanted for. An account must be allowed that before the operator starts a watch for it.
struct Purpose {
  std::string_view namespace_{};  ///< Empty for the account's.
  std::string_view name{};        ///< Empty for the children of the object being reconciled.
  bool lists = false;
};

const Binding& binding_of(AccessState& gateway, const KindInfo& kind, Purpose purpose);

/// For a kind that need not be declared. Its records may hold only metadata.
const Binding& metadata_binding(AccessState& gateway, const Resource& resource, Purpose purpose = {});

Filter filter_for(const PassState& pass, const Resource& resource, const Search& search);

/// Fills in the namespace of the object being reconciled, or drops it for a cluster-scoped kind.
Key full_key(const PassState& pass, const Resource& resource, const Key& key);

/// The record as cached, which may hold only metadata, or null.
RecordPtr read_cached(AccessState& gateway, const Binding& binding, const Key& key);

/// The whole object, or null.
RecordPtr read_one(AccessState& gateway, const Binding& binding, const Key& key);

/// The same for a conditional write, which can do with what the gateway has fetched unless the cache knows better.
RecordPtr read_for_write(AccessState& gateway, const Binding& binding, const Key& key);

/// Asks the server, after a conflict showed the cache to be behind. The object may be outside the cache's selectors.
RecordPtr reread(AccessState& gateway, const Binding& binding, const Key& key);

/// The matching records as cached, which may hold only metadata.
std::vector<RecordPtr> search(AccessState& gateway, const Binding& binding, const Filter& filter);

/// The objects that a search by `filter` has found in the cache, whole.
std::vector<RecordPtr> read_whole(AccessState& gateway, const Binding& binding, const Filter& filter,
                                  std::vector<RecordPtr> found);

}  // namespace skeg::detail
