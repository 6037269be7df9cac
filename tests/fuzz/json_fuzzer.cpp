#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "../model/types/sample.hpp"
#include "model/json/split.hpp"
#include "model/types/stored.hpp"

namespace skeg::sample {
namespace {

using detail::Format;

void check(bool holds) {
  if (!holds) std::abort();
}

/// Refusing the input is fine; any other way to fail is a finding.
template <class Action>
bool accepts(Action action) {
  try {
    action();
    return true;
  } catch (const ParseError&) {
    return false;
  }
}

void check_typed(const std::string& text, const Json& tree) {
  Everything from_bytes;
  Everything from_tree;
  const bool fits = accepts([&] { from_bytes = from_text<Everything>(text); });
  check(fits == accepts([&] { from_tree = decode<Everything>(tree); }));
  if (!fits) return;
  check(equal(from_bytes, from_tree));
  std::string written;
  try {
    written = to_text(from_bytes);
  } catch (const UsageError&) {
    return;  // The enum has run out of spare values.
  }
  check(equal(from_text<Everything>(written), from_bytes));
}

void check_stored(const std::string& text) {
  Object object;
  if (text == "null" || !accepts([&] { object = from_text<Object>(text); })) return;
  object.metadata.managedFields.clear();
  check(detail::read_metadata(Format::json, text) == object.metadata);
  check(from_text<Object>(detail::strip_managed_fields(Format::json, text)) == object);
}

void fuzz(std::string_view input) {
  accepts([&] { detail::split_json_list(input); });
  accepts([&] { detail::split_json_watch_event(input); });
  accepts([&] { detail::read_metadata(Format::json, input); });
  accepts([&] { detail::strip_managed_fields(Format::json, input); });
  accepts([&] { from_text<Everything>(input); });

  Json tree;
  if (!accepts([&] { tree = parse_json(input); })) return;
  const std::string text = detail::dump_json(tree);
  check(parse_json(text) == tree);
  check_typed(text, tree);
  check_stored(text);
}

}  // namespace
}  // namespace skeg::sample

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skeg;
  const std::string_view input{reinterpret_cast<const char*>(data), size};
  sample::fuzz(input);
  // Without a corpus the fuzzer is slow to guess field names, so the first byte also picks one.
  if (size > 0) {
    const auto fields = detail::type_of<sample::Everything>().layout().fields;
    sample::fuzz("{\"" + std::string{fields[data[0] % fields.size()].name} + "\":" + std::string{input.substr(1)} +
                 "}");
  }
  return 0;
}
