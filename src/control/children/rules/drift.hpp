#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <skeg/model/detail/type.hpp>
#include <skeg/model/json.hpp>

// Comparisons between an object as it was applied and as it is live, made without its managed fields.
namespace skeg::detail {

/// The server replaces the maps of these names whole, so a key that someone added is drift.
bool is_atomic_map(std::string_view name);

/// Whether every value in `wanted` is in `live`. A false answer proves nothing: the server rewrites some values.
bool covers(const Json& live, const Json& wanted);

/// For comparisons within one process.
std::size_t json_hash(const Json& value);

/// A hash of all in `live` that applying `wanted` could change.
std::size_t content_hash(const Type& type, const void* live, const Json& wanted);

/// Whether two versions of an object differ in nothing but status and the server's bookkeeping.
bool same_content(const Json& a, const Json& b);

/// The digest that marks a child with what was applied. It leaves out the values of a Secret.
std::string public_digest(const Json& wanted);

}  // namespace skeg::detail
