// Sprig's functions on lists. None of them changes its argument.

#include <algorithm>

#include "gotemplate/functions/functions.hpp"

namespace skeg::gotemplate::detail {
namespace {

List& list_of(Heap& heap, Arguments front, Arguments back = {}) {
  List& list = heap.new_list();
  for (const Arguments part : {front, back}) {
    for (const Value item : part) heap.push(list, item);
  }
  return list;
}

bool holds(Heap& heap, Arguments items, Value wanted) {
  return std::ranges::any_of(items, [&](Value item) { return heap.equal(item, wanted); });
}

/// The items of the first argument that `keeps` accepts, given those kept so far.
Value filtered(const Call& call, bool (*keeps)(const Call&, const List& kept, Value item)) {
  List& kept = call.heap.new_list();
  for (const Value item : call.list(0)) {
    call.heap.step();
    if (keeps(call, kept, item)) call.heap.push(kept, item);
  }
  return kept;
}

bool is_new_item(const Call& call, const List& kept, Value item) { return !holds(call.heap, kept, item); }
bool is_unlisted_item(const Call& call, const List&, Value item) { return !holds(call.heap, call.from(1), item); }
bool is_true_item(const Call&, const List&, Value item) { return item.is_true(); }

Value appended(const Call& call) { return list_of(call.heap, call.list(0), call.from(1)); }

Value all_but_one(const Call& call, std::size_t start) {
  const Arguments items = call.list(0);
  return list_of(call.heap, items.empty() ? items : items.subspan(start, items.size() - 1));
}

Value reversed(const Call& call) {
  List& list = list_of(call.heap, call.list(0));
  std::ranges::reverse(list);
  return list;
}

Value concatenated(const Call& call) {
  List& list = call.heap.new_list();
  for (std::size_t i = 0; i < call.size(); ++i) {
    for (const Value item : call.list(i)) call.heap.push(list, item);
  }
  return list;
}

Value chunked(const Call& call) {
  if (call.integer(0) < 1) throw Failure("the size must be positive");
  List& chunks = call.heap.new_list();
  for (Arguments rest = call.list(1); !rest.empty();) {
    const std::size_t size = std::min<std::size_t>(call.integer(0), rest.size());
    call.heap.push(chunks, list_of(call.heap, rest.first(size)));
    rest = rest.subspan(size);
  }
  return chunks;
}

}  // namespace

std::span<const Function> list_functions() {
  static constexpr Function functions[] = {
      {"list", 0, many, [](const Call& c) -> Value { return list_of(c.heap, c.arguments); }},
      {"tuple", 0, many, [](const Call& c) -> Value { return list_of(c.heap, c.arguments); }},
      {"first", 1, 1, [](const Call& c) { return c.list(0).empty() ? Value() : c.list(0).front(); }},
      {"last", 1, 1, [](const Call& c) { return c.list(0).empty() ? Value() : c.list(0).back(); }},
      {"rest", 1, 1, [](const Call& c) { return all_but_one(c, 1); }},
      {"initial", 1, 1, [](const Call& c) { return all_but_one(c, 0); }},
      {"append", 2, 2, appended},
      {"push", 2, 2, appended},
      {"prepend", 2, 2, [](const Call& c) -> Value { return list_of(c.heap, c.from(1), c.list(0)); }},
      {"concat", 0, many, concatenated},
      {"reverse", 1, 1, reversed},
      {"uniq", 1, 1, [](const Call& c) { return filtered(c, is_new_item); }},
      {"without", 1, many, [](const Call& c) { return filtered(c, is_unlisted_item); }},
      {"compact", 1, 1, [](const Call& c) { return filtered(c, is_true_item); }},
      {"has", 2, 2, [](const Call& c) -> Value { return !c[1].is(Kind::nil) && holds(c.heap, c.list(1), c[0]); }},
      {"chunk", 2, 2, chunked},
  };
  return functions;
}

}  // namespace skeg::gotemplate::detail
