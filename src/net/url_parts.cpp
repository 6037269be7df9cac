#include "net/url_parts.hpp"

#include <algorithm>
#include <charconv>

#include <arpa/inet.h>

#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

constexpr auto npos = std::string_view::npos;

/// Removes from `rest` the text before the first of the separators, and that separator.
std::string_view take_until(std::string_view& rest, std::string_view separators) {
  const std::string_view piece = rest.substr(0, rest.find_first_of(separators));
  rest.remove_prefix(std::min(rest.size(), piece.size() + 1));
  return piece;
}

bool is_word(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || punctuation.find(c) != npos;
  });
}

bool is_host(std::string_view host) {
  if (!host.starts_with('[') || !host.ends_with(']')) return is_word(host, "-._~");
  std::string_view zone = host.substr(1, host.size() - 2);
  const bool has_zone = zone.find('%') != npos;
  const std::string address{take_until(zone, "%")};
  in6_addr ignored{};
  return inet_pton(AF_INET6, address.c_str(), &ignored) == 1 && (!has_zone || is_word(zone, "-._~"));
}

template <class Number>
std::optional<Number> whole_number(std::string_view text, int base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<UrlParts> split_url(std::string_view url) {
  if (std::ranges::any_of(url, [](unsigned char c) { return c <= ' ' || c == 0x7f; })) return std::nullopt;
  std::string_view rest = take_until(url, "?#");
  const std::string_view scheme = take_until(rest, ":");
  if (!is_word(scheme, "+-.") || !rest.starts_with("//")) return std::nullopt;
  rest.remove_prefix(2);

  std::string_view host = rest.substr(0, rest.find('/'));
  UrlParts parts{.scheme = lower_case(scheme), .path = std::string{rest.substr(host.size())}};
  if (const std::size_t at = host.rfind('@'); at != npos) {
    parts.user_info = host.substr(0, at);
    host.remove_prefix(at + 1);
  }
  if (const std::size_t colon = host.rfind(':'); colon != npos && !host.ends_with(']')) {
    const std::string_view port = host.substr(colon + 1);
    parts.port = whole_number<std::uint16_t>(port, 10);
    if (!parts.port && !port.empty()) return std::nullopt;
    host = host.substr(0, colon);
  }
  if (!is_host(host)) return std::nullopt;
  parts.host = lower_case(host);
  return parts;
}

std::string bare_host(std::string_view host) {
  if (!host.starts_with('[')) return std::string{host};
  std::string bare{host.substr(1, host.size() - 2)};
  if (const std::size_t zone = bare.find("%25"); zone != npos) bare.erase(zone + 1, 2);
  return bare;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == '%' && i + 2 < text.size();
    const auto byte = is_escape ? whole_number<unsigned char>(text.substr(i + 1, 2), 16) : std::nullopt;
    decoded += byte ? static_cast<char>(*byte) : text[i];
    if (byte) i += 2;
  }
  return decoded;
}

std::multimap<std::string, std::string> split_query(std::string_view query) {
  std::string spaced{query};
  std::ranges::replace(spaced, '+', ' ');
  std::multimap<std::string, std::string> parameters;
  for (std::string_view rest = spaced; !rest.empty();) {
    std::string_view pair = take_until(rest, "&");
    if (pair.empty()) continue;
    const std::string_view name = take_until(pair, "=");
    parameters.emplace(percent_decoded(name), percent_decoded(pair));
  }
  return parameters;
}

}  // namespace skeg::detail
