#include "support/text/base64.hpp"

#include <array>
#include <cstdint>
#include <utility>

namespace skeg::detail {
namespace {

constexpr std::uint8_t not_a_digit = 0xFF;

struct Alphabet {
  constexpr Alphabet(std::string_view spelling, unsigned digit_bits, std::size_t group_size)
      : digits(spelling), bits(digit_bits), group(group_size) {
    values.fill(not_a_digit);
    for (std::size_t i = 0; i < digits.size(); ++i)
      values[static_cast<unsigned char>(digits[i])] = static_cast<std::uint8_t>(i);
  }

  std::string_view digits;
  unsigned bits;
  std::size_t group;  // Text is padded to a multiple of this.
  std::array<std::uint8_t, 256> values{};
};

constexpr Alphabet alphabet32{"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 5, 8};
constexpr Alphabet alphabet64{"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 6, 4};

template <const Alphabet& alphabet>
std::string encode_with(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size() * 8 / alphabet.bits + alphabet.group);
  unsigned pending = 0;
  unsigned bits = 0;
  for (const char byte : bytes) {
    pending = pending << 8 | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= alphabet.bits;) {
      bits -= alphabet.bits;
      text += alphabet.digits[(pending >> bits) % alphabet.digits.size()];
    }
  }
  if (bits > 0) text += alphabet.digits[(pending << (alphabet.bits - bits)) % alphabet.digits.size()];
  while (text.size() % alphabet.group != 0) text += '=';
  return text;
}

template <const Alphabet& alphabet>
RadixDecoding decode_with(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size() * alphabet.bits / 8);
  unsigned pending = 0;
  unsigned bits = 0;
  std::size_t in_group = 0;
  std::size_t padding_at = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' || text[at] == '\n') continue;
    if (text[at] == '=') {
      if (in_group == 0 || bits >= alphabet.bits) return {.illegal_at = at};
      padding_at = at;
    } else {
      const std::uint8_t digit = alphabet.values[static_cast<unsigned char>(text[at])];
      if (padding_at != 0) return {.illegal_at = in_group == 0 ? at : padding_at};
      if (digit == not_a_digit) return {.illegal_at = at};
      pending = pending << alphabet.bits | digit;
      bits += alphabet.bits;
      if (bits >= 8) {
        bits -= 8;
        bytes += static_cast<char>(pending >> bits);
      }
    }
    in_group = (in_group + 1) % alphabet.group;
  }
  if (in_group != 0) return {.illegal_at = padding_at != 0 ? text.size() : text.size() - in_group};
  return {.bytes = std::move(bytes)};
}

}  // namespace

std::string radix_encode(Radix radix, std::string_view bytes) {
  return radix == Radix::base64 ? encode_with<alphabet64>(bytes) : encode_with<alphabet32>(bytes);
}

RadixDecoding radix_decode(Radix radix, std::string_view text) {
  return radix == Radix::base64 ? decode_with<alphabet64>(text) : decode_with<alphabet32>(text);
}

std::optional<std::string> base64_decode(std::string_view text) {
  RadixDecoding decoding = radix_decode(Radix::base64, text);
  if (decoding.illegal_at) return std::nullopt;
  return std::move(decoding.bytes);
}

}  // namespace skeg::detail
