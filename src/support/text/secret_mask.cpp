#include "support/text/secret_mask.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "support/text/base64.hpp"
#include "support/text/json.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

constexpr std::string_view secret_marker = "[secret]";
// A shorter value is inside many ordinary words, so it counts only as a word of its own.
constexpr std::size_t distinctive_size = 4;
// A shorter line of a file is most often its syntax.
constexpr std::size_t distinctive_line_size = 12;

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

bool is_base64_digit(char c) { return is_alphanumeric(c) || c == '+' || c == '/' || c == '-' || c == '_'; }

/// In either alphabet, and without its padding.
std::string decoded_loosely(std::string_view digits) {
  std::string text(digits.substr(0, digits.size() - (digits.size() % 4 == 1 ? 1 : 0)));
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  text.append((4 - text.size() % 4) % 4, '=');
  return base64_decode(text).value_or("");
}

void hide(std::vector<bool>& hidden, std::size_t start, std::size_t size) {
  std::fill_n(hidden.begin() + static_cast<std::ptrdiff_t>(start), size, true);
}

void hide_each(std::string_view form, std::string_view text, std::vector<bool>& hidden) {
  const auto continues_at = [&](std::size_t i) { return i < text.size() && is_alphanumeric(text[i]); };
  for (std::size_t at = text.find(form); at != std::string_view::npos;) {
    const bool counts = form.size() >= distinctive_size || (!continues_at(at - 1) && !continues_at(at + form.size()));
    if (counts) hide(hidden, at, form.size());
    at = text.find(form, at + (counts ? form.size() : 1));
  }
}

}  // namespace

void SecretMask::add(std::string_view value) {
  const auto add_form = [&](std::string_view form) {
    if (!form.empty()) forms_.emplace(form.size(), form);
  };
  const std::string plain(trimmed(value));
  const std::string quoted = json_quoted(plain);
  add_form(plain);
  add_form(std::string_view(quoted).substr(1, quoted.size() - 2));
  std::string in_url;
  append_escaped(in_url, plain);
  add_form(in_url);
  for (std::size_t start = 0; start < plain.size();) {
    const std::size_t end = std::min(plain.find('\n', start), plain.size());
    const std::string_view line = trimmed(std::string_view(plain).substr(start, end - start));
    if (line.size() >= distinctive_line_size) add_form(line);
    start = end + 1;
  }
}

bool SecretMask::is_encoded_in(std::string_view word) const {
  // What precedes the encoded part, such as a path, may be made of the same characters.
  for (std::size_t skipped = 0; skipped < 4 && skipped + 1 < word.size(); ++skipped) {
    const std::string plain = decoded_loosely(word.substr(skipped));
    for (const auto& [size, form] : forms_) {
      if (size > plain.size()) break;
      if (size >= distinctive_size ? plain.find(form) != std::string::npos
                                   : skipped == 0 && trimmed(plain) == form && base64_encode(plain).starts_with(word)) {
        return true;
      }
    }
  }
  return false;
}

std::string SecretMask::masked(std::string_view text) const {
  if (forms_.empty()) return std::string(text);
  std::vector<bool> hidden(text.size());
  hide_each(secret_marker, text, hidden);
  for (const auto& [size, form] : forms_) {
    if (size > text.size()) break;
    hide_each(form, text, hidden);
  }
  for (std::size_t start = 0; start < text.size(); ++start) {
    std::size_t end = start;
    while (end < text.size() && is_base64_digit(text[end])) ++end;
    if (is_encoded_in(text.substr(start, end - start))) {
      hide(hidden, start, std::min(text.find_first_not_of('=', end), text.size()) - start);
    }
    start = end;
  }
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!hidden[i]) result += text[i];
    if (hidden[i] && (i == 0 || !hidden[i - 1])) result += secret_marker;
  }
  return result;
}

}  // namespace skeg::detail
