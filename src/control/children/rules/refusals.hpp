#pragma once

#include <optional>
#include <vector>

#include <skeg/client/errors.hpp>
#include <skeg/model/key.hpp>
#include <skeg/model/kind.hpp>
#include <skeg/model/meta.hpp>

#include "control/children/rules/merge.hpp"

// What the server's refusal of a child says about the way out. No I/O.
namespace skeg::detail {

/// The writer's own report of a change to a field that cannot be changed. It stalls a pass that does not catch it.
class ImmutableChange : public ApiError {
 public:
  using ApiError::ApiError;
};

std::vector<StatusCause> causes_of(const ApiError& error);

/// Whether only the rules of an apply stand against the body: it repeats a list's key, or has a null.
bool is_refused_only_as_apply(const ApiError& error);

/// The leftovers that may be what the causes are about, the likeliest first.
std::vector<Leftover> suspects(std::vector<Leftover> leftovers, const std::vector<StatusCause>& causes);

/// Names the fields and leaves out their values, which the server quotes at length.
ImmutableChange immutable_change(const ApiError& error, const Resource& resource, const Key& key, const Json& body,
                                 const Json& live);

}  // namespace skeg::detail
