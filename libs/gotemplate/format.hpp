#pragma once

#include <span>
#include <string_view>

#include "gotemplate/heap.hpp"

namespace skeg::gotemplate::detail {

/// Go's `%v`.
void print_value(Text& out, Value value);
/// As an action prints: like `%v`, except that nil is "<no value>".
void print_result(Text& out, Value value);
/// Go's `%q`.
void print_quoted(Text& out, std::string_view text);
/// Go's fmt.Sprintf, which writes its complaints into the result.
void print_formatted(Text& out, std::string_view format, std::span<const Value> arguments);

/// A string as it is, and anything else as `%v` prints it.
std::string_view text_of(Heap& heap, Value value);

}  // namespace skeg::gotemplate::detail
