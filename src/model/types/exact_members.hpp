#pragma once

#include <skeg/model/detail/descriptor.hpp>

// What lets a type that was generated from a CRD give back exactly what it read.

namespace skeg::detail {

/// The `Json` member that holds the fields which no other member does, or null. See custom_table.hpp.
inline const Field* unknown_fields_of(const Layout& layout) {
  return !layout.fields.empty() && layout.fields.back().name.empty() ? &layout.fields.back() : nullptr;
}

/// Whether the type tells null from absent, as `Nullable` does.
inline bool holds_null(const Type& type) {
  return type.shape == Shape::optional && type.element->shape == Shape::optional;
}

}  // namespace skeg::detail
