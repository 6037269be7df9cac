#pragma once

#include <cstdint>
#include <string_view>

#include <skeg/model/detail/descriptor.hpp>

// Reading and writing values through their descriptors.

namespace skeg::detail {

template <class T>
T& value_as(void* value) {
  return *static_cast<T*>(value);
}

template <class T>
const T& value_as(const void* value) {
  return *static_cast<const T*>(value);
}

/// The value of an integer or an enum. Unsigned values above the signed range wrap round.
std::int64_t load_integer(const Type& type, const void* value);
void store_integer(const Type& type, void* out, std::int64_t value);

struct IntegerRange {
  std::int64_t min{};
  std::uint64_t max{};
};

IntegerRange range_of(const Type& integer);

/// Calls `visit(key, item)` for each item of an optional, a list or a map. Only maps have keys.
template <class Visit>
void for_each_item(const Type& type, const void* container, Visit visit) {
  if (type.container.each) {
    const auto forward = [](void* context, std::string_view key, const void* item) {
      value_as<Visit>(context)(key, item);
    };
    type.container.each(container, forward, &visit);
    return;
  }
  const Container::View view = type.container.view(container);
  for (std::size_t i = 0; i < view.size; ++i) {
    visit(std::string_view{}, static_cast<const void*>(static_cast<const char*>(view.data) + i * type.element->size));
  }
}

/// Adds an item to an optional, a list or a map, and has `fill(item)` give it its value.
template <class Fill>
void add_item(const Type& type, void* container, std::string_view key, Fill fill) {
  if (type.container.add) {
    fill(type.container.add(container, key));
  } else {
    type.container.insert(container, [](void* context, void* item) { value_as<Fill>(context)(item); }, &fill);
  }
}

/// The member with this wire name, or null.
const Field* find_field(const Layout& layout, std::string_view name);

/// `type`, or what it holds if it is an optional.
const Type& without_optional(const Type& type);

/// Assignment.
void copy_value(const Type& type, const void* from, void* to);

}  // namespace skeg::detail
