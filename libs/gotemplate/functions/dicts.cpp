// Sprig's functions on maps. `set`, `unset` and the merges change their first argument for all who hold it.

#include "gotemplate/format.hpp"
#include "gotemplate/functions/functions.hpp"

namespace skeg::gotemplate::detail {
namespace {

Value dict_of(const Call& call) {
  Dict& dict = call.heap.new_dict();
  for (std::size_t i = 0; i < call.size(); i += 2) {
    call.heap.set(dict, text_of(call.heap, call[i]), i + 1 < call.size() ? call[i + 1] : std::string_view());
  }
  return dict;
}

Value get_entry(const Call& call) {
  const Value* found = call.heap.find(call.dict(0), call.string(1));
  return found ? *found : std::string_view();
}

Value set_entry(const Call& call) {
  if (call[0].is(Kind::nil)) throw Failure("cannot set a key in nil");
  call.heap.set(call.dict(0), call.string(1), call[2]);
  return call[0];
}

Value unset_entry(const Call& call) {
  Dict& dict = call.dict(0);
  dict.erase(call.string(1));
  return dict;
}

Value plucked(const Call& call) {
  List& values = call.heap.new_list();
  for (std::size_t i = 1; i < call.size(); ++i) {
    if (const Value* found = call.heap.find(call.dict(i), call.string(0))) call.heap.push(values, *found);
  }
  return values;
}

/// The arguments are the keys, then the fallback, then the map.
Value dug_out(const Call& call) {
  Value value = call.dict(call.size() - 1);
  for (std::size_t i = 0; i + 2 < call.size(); ++i) {
    if (!value.is(Kind::dict)) throw Failure("cannot dig into " + value.description());
    const Value* found = call.heap.find(value.dict(), call.string(i));
    if (!found) return call[call.size() - 2];
    value = *found;
  }
  return value;
}

Value keys_of(const Call& call) {
  List& keys = call.heap.new_list();
  for (std::size_t i = 0; i < call.size(); ++i) {
    for (const auto& [key, value] : call.dict(i)) call.heap.push(keys, key);
  }
  return keys;
}

Value values_of(const Call& call) {
  List& values = call.heap.new_list();
  for (const auto& [key, value] : call.dict(0)) call.heap.push(values, value);
  return values;
}

Value picked(const Call& call) {
  const Dict& source = call.dict(0);
  Dict& dict = call.heap.new_dict();
  for (std::size_t i = 1; i < call.size(); ++i) {
    if (const Value* found = call.heap.find(source, call.string(i))) call.heap.set(dict, call.string(i), *found);
  }
  return dict;
}

Value omitted(const Call& call) {
  Dict& dict = call.heap.new_dict();
  for (const auto& [key, value] : call.dict(0)) call.heap.set(dict, key, value);
  for (std::size_t i = 1; i < call.size(); ++i) dict.erase(call.string(i));
  return dict;
}

/// The two may be one map or hold each other. That is safe because nothing is erased.
void merge_into(Heap& heap, Dict& target, const Dict& source, bool overwrites, std::size_t depth) {
  heap.visit(depth);
  for (const auto& [key, value] : source) {
    const Value* present = heap.find(target, key);
    if (present && present->is(Kind::dict) && value.is(Kind::dict)) {
      merge_into(heap, present->dict(), value.dict(), overwrites, depth + 1);
    } else if (overwrites || (!value.is(Kind::nil) && (!present || !present->is_true()))) {
      heap.set(target, key, value);
    }
  }
}

Value merged(const Call& call, bool overwrites) {
  Dict& target = call.dict(0);
  for (std::size_t i = 1; i < call.size(); ++i) merge_into(call.heap, target, call.dict(i), overwrites, 0);
  return target;
}

Value deep_copy(Heap& heap, Value value, std::size_t depth) {
  heap.visit(depth);
  if (value.is(Kind::list)) {
    List& list = heap.new_list();
    for (const Value item : value.list()) heap.push(list, deep_copy(heap, item, depth + 1));
    return list;
  }
  if (!value.is(Kind::dict)) return value;
  Dict& dict = heap.new_dict();
  for (const auto& [key, item] : value.dict()) heap.set(dict, key, deep_copy(heap, item, depth + 1));
  return dict;
}

}  // namespace

std::span<const Function> dict_functions() {
  static constexpr Function functions[] = {
      {"dict", 0, many, dict_of},
      {"get", 2, 2, get_entry},
      {"set", 3, 3, set_entry},
      {"unset", 2, 2, unset_entry},
      {"hasKey", 2, 2, [](const Call& c) -> Value { return c.heap.find(c.dict(0), c.string(1)) != nullptr; }},
      {"pluck", 1, many, plucked},
      {"dig", 3, many, dug_out},
      {"keys", 0, many, keys_of},
      {"values", 1, 1, values_of},
      {"pick", 1, many, picked},
      {"omit", 1, many, omitted},
      {"merge", 1, many, [](const Call& c) { return merged(c, false); }},
      {"mergeOverwrite", 1, many, [](const Call& c) { return merged(c, true); }},
      {"deepCopy", 1, 1, [](const Call& c) { return deep_copy(c.heap, c[0], 0); }},
  };
  return functions;
}

}  // namespace skeg::gotemplate::detail
