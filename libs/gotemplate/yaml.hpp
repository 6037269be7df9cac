#pragma once

#include <string>

#include "gotemplate/heap.hpp"

namespace skeg::gotemplate::detail {

/// The text that go-yaml v2 writes for a value.
std::string yaml_of(Heap& heap, Value value, bool folds_long_lines);

}  // namespace skeg::gotemplate::detail
