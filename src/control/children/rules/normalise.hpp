#pragma once

#include <string>
#include <vector>

#include <skeg/model/json.hpp>
#include <skeg/model/key.hpp>
#include <skeg/model/kind.hpp>

// Makes an object fit for a server-side apply. No I/O.
namespace skeg::detail {

/// Turns an encoded object into an apply body for `key`: without status, skeg's marks and what the server sets, and
/// with a Secret's `stringData` as `data`, since the server would neither show nor ever remove it.
Json apply_body(Json object, const Resource& resource, const Key& key);

/// JSON pointers into an encoded object, as pointers into its apply body.
std::vector<std::string> paths_in_body(std::vector<std::string> paths, const Resource& resource);

/// The server copies each of a Pod's two fields for its account into the other, so one that is dropped or changed alone
/// comes back. This sets both, or clears the one that `live` would keep.
void add_mirrored_fields(Json& body, const Resource& resource, const Json& live);
bool has_mirrored_fields(const Resource& resource);

/// Whether `body` has an empty list where `live` has items, other than one whose emptiness denies something.
bool has_filled_placeholders(const Json& body, const Resource& resource, const Json& live);

/// Takes those lists out, unless the field set `ours` shows that the items are our own earlier ones.
void drop_filled_placeholders(Json& body, const Json& live, const Json& ours);

/// Gives `wanted` the live values in those places where admission would give a new object the same ones.
void accept_rewrites(Json& wanted, const Json& admitted, const Json& live);

bool is_headless(const Resource& resource, const Json& object);

/// Whether the body asks for an address that the live Service lacks. No dry run tells whether that is free.
bool asks_for_new_address(const Resource& resource, const Json& body, const Json& live);

}  // namespace skeg::detail
