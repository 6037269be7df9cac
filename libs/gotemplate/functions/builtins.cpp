// The functions that Go's text/template has by itself.

#include <algorithm>

#include "gotemplate/format.hpp"
#include "gotemplate/functions/functions.hpp"
#include "gotemplate/numbers.hpp"
#include "gotemplate/unicode.hpp"

namespace skeg::gotemplate::detail {
namespace {

Value first_that_is(bool truth, const Call& call) {
  const auto found = std::ranges::find(call.arguments, truth, &Value::is_true);
  return found == call.arguments.end() ? call.arguments.back() : *found;
}

[[noreturn]] void incomparable(Value left, Value right) {
  throw Failure("cannot compare " + left.description() + " with " + right.description());
}

bool equals_any(const Call& call) {
  const Value left = call[0];
  return std::ranges::any_of(call.from(1), [&](Value right) {
    const bool has_nil = left.is(Kind::nil) || right.is(Kind::nil);
    if (!has_nil && (left.kind() != right.kind() || left.is(Kind::list) || left.is(Kind::dict))) {
      incomparable(left, right);
    }
    return call.heap.equal(left, right);
  });
}

bool is_less(const Call& call) {
  if (call[0].kind() == call[1].kind()) {
    if (call[0].is(Kind::integer)) return call[0].integer() < call[1].integer();
    if (call[0].is(Kind::real)) return call[0].real() < call[1].real();
    if (call[0].is(Kind::string)) return call.string(0) < call.string(1);
  }
  incomparable(call[0], call[1]);
}

std::int64_t length_of(Value value) {
  if (value.is(Kind::string)) return std::ssize(value.string());
  if (value.is(Kind::list)) return std::ssize(value.list());
  if (value.is(Kind::dict)) return std::ssize(value.dict());
  throw Failure(value.description() + " has no length");
}

std::size_t position_within(std::int64_t position, std::int64_t lowest, std::int64_t highest) {
  if (position < lowest || position > highest) throw Failure("the index is out of range");
  return position;
}

Value index_into(const Call& call) {
  Value value = call[0];
  for (std::size_t i = 1; i < call.size(); ++i) {
    if (value.is(Kind::dict)) {
      const Value* found = call.heap.find(value.dict(), call.string(i));
      value = found ? *found : Value();
    } else if (value.is(Kind::list) || value.is(Kind::string)) {
      const std::size_t at = position_within(call.integer(i), 0, length_of(value) - 1);
      value = value.is(Kind::list) ? value.list()[at] : Value::go_int(static_cast<unsigned char>(value.string()[at]));
    } else {
      throw Failure("cannot index " + value.description());
    }
  }
  return value;
}

Value slice_of(const Call& call) {
  const Value whole = call[0];
  if (!whole.is(Kind::list) && !whole.is(Kind::string)) throw Failure("cannot slice " + whole.description());
  const std::int64_t length = length_of(whole);
  if (length == 0 && whole.is(Kind::list)) return {};
  const std::int64_t end = call.size() > 2 ? call.integer(2) : length;
  const std::size_t last = position_within(end, 0, length);
  const std::size_t first = position_within(call.size() > 1 ? call.integer(1) : 0, 0, end);
  if (whole.is(Kind::string)) return whole.string().substr(first, last - first);
  List& part = call.heap.new_list();
  for (std::size_t i = first; i < last; ++i) call.heap.push(part, whole.list()[i]);
  return part;
}

/// Go's fmt.Sprint, which puts a space between two operands unless one is a string.
std::string_view run_together(const Call& call, void (*print)(Text&, Value)) {
  Text out(call.heap);
  for (std::size_t i = 0; i < call.size(); ++i) {
    if (i > 0 && !call[i - 1].is(Kind::string) && !call[i].is(Kind::string)) out << ' ';
    print(out, call[i]);
  }
  return out.keep();
}

Value print_line(const Call& call) {
  Text out(call.heap);
  for (std::size_t i = 0; i < call.size(); ++i) print_value(out << (i > 0 ? " " : ""), call[i]);
  return (out << '\n').keep();
}

Value print_by_format(const Call& call) {
  Text out(call.heap);
  print_formatted(out, call.string(0), call.from(1));
  return out.keep();
}

std::string capital_hex(char32_t code, std::size_t width) {
  std::string digits = digits_of(code, 16, width);
  for (char& digit : digits) digit = static_cast<char>(to_upper(static_cast<unsigned char>(digit)));
  return digits;
}

Value escape_html(const Call& call) {
  Text out(call.heap);
  for (const char c : run_together(call, print_result)) {
    const char* entity = c == '"'    ? "&#34;"
                         : c == '\'' ? "&#39;"
                         : c == '&'  ? "&amp;"
                         : c == '<'  ? "&lt;"
                         : c == '>'  ? "&gt;"
                         : c == '\0' ? "\xEF\xBF\xBD"
                                     : nullptr;
    out << (entity ? std::string_view(entity) : std::string_view(&c, 1));
  }
  return out.keep();
}

Value escape_javascript(const Call& call) {
  Text out(call.heap);
  for (std::string_view text = run_together(call, print_result); !text.empty();) {
    const auto [code, bytes] = take_rune(text);
    if (code == '\\' || code == '\'' || code == '"') {
      out << '\\' << bytes;
    } else if (code == '<' || code == '>' || code == '&' || code == '=' || (code != 0x7F && !is_printable(code))) {
      out << "\\u" << capital_hex(code, 4);
    } else {
      out << bytes;
    }
  }
  return out.keep();
}

Value escape_query(const Call& call) {
  Text out(call.heap);
  for (const char c : run_together(call, print_result)) {
    if (is_digit(c) || is_ascii_letter(c) || c == '-' || c == '_' || c == '.' || c == '~') {
      out << c;
    } else {
      out << (c == ' ' ? "+" : "%" + capital_hex(static_cast<unsigned char>(c), 2));
    }
  }
  return out.keep();
}

}  // namespace

std::span<const Function> builtin_functions() {
  static constexpr Function functions[] = {
      {"and", 1, many, [](const Call& c) -> Value { return first_that_is(false, c); }},
      {"or", 1, many, [](const Call& c) -> Value { return first_that_is(true, c); }},
      {"not", 1, 1, [](const Call& c) -> Value { return !c[0].is_true(); }},
      {"eq", 2, many, [](const Call& c) -> Value { return equals_any(c); }},
      {"ne", 2, 2, [](const Call& c) -> Value { return !equals_any(c); }},
      {"lt", 2, 2, [](const Call& c) -> Value { return is_less(c); }},
      {"le", 2, 2, [](const Call& c) -> Value { return is_less(c) || equals_any(c); }},
      {"gt", 2, 2, [](const Call& c) -> Value { return !is_less(c) && !equals_any(c); }},
      {"ge", 2, 2, [](const Call& c) -> Value { return !is_less(c); }},
      {"len", 1, 1, [](const Call& c) { return Value::go_int(length_of(c[0])); }},
      {"index", 1, many, index_into},
      {"slice", 1, 4, slice_of},
      {"call", 1, many, [](const Call& c) -> Value { throw Failure("cannot call " + c[0].description()); }},
      {"print", 0, many, [](const Call& c) -> Value { return run_together(c, print_value); }},
      {"println", 0, many, print_line},
      {"printf", 1, many, print_by_format},
      {"html", 0, many, escape_html},
      {"js", 0, many, escape_javascript},
      {"urlquery", 0, many, escape_query},
  };
  return functions;
}

}  // namespace skeg::gotemplate::detail
