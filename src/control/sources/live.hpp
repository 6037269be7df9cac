#pragma once

#include <string>
#include <vector>

#include "control/sources/reply_sink.hpp"

// A pass's plain requests. The caches take in what `read_live` and `list_live` give, so no later read is older.
namespace skeg::detail {

RecordPtr record_in(const Reply& reply);

/// The object, or null.
RecordPtr read_live(const ReplySink& caches, const Client& client, const Resource& resource, const Key& key);

std::vector<RecordPtr> list_live(const ReplySink& caches, const Client& client, const Query& query);

/// The whole object with its managed fields, which caches drop. They do not take it in. Throws if it is absent.
Json read_with_managers(const Client& client, const Resource& resource, const Key& key);

/// Sends a merge patch of these members of `metadata`, on the condition that `current` is the stored version.
RecordPtr patch_metadata_of(const Client& client, const Resource& resource, const Record& current, Json metadata);

}  // namespace skeg::detail
