#pragma once

#include <string>

#include <skeg/client/client.hpp>

namespace skeg::plans {

/// Also the operator's name.
inline constexpr const char* field_manager = "skeg-plans";

/// The object from the server, or null. `objects` is a client for one kind.
Json read_object(const Client& objects, const std::string& name);

/// Creates or updates an object, and gives it as it is stored. Fields that earlier writes set and this one lacks go,
/// also if KUDO wrote them; other writers' fields stay. Fields that the kind does not have are ignored.
Json write_object(const Client& objects, Json object, const Json& live);

}  // namespace skeg::plans
