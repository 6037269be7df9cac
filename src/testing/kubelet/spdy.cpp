#include "testing/kubelet/spdy.hpp"

namespace skeg::detail {
namespace {

using namespace std::string_view_literals;

// A frame's first four bytes are a stream's number, or the control bit, the version and a type.
constexpr std::uint32_t control_bit = 0x8000'0000, version_3 = control_bit | 0x0003'0000;
constexpr std::uint32_t syn_stream = version_3 | 1, syn_reply = version_3 | 2, rst_stream = version_3 | 3;
constexpr std::uint32_t ping = version_3 | 6;
constexpr std::size_t header_size = 8;

std::uint64_t read_big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

void append_big_endian(std::string& out, std::uint64_t value, int width) {
  while (width-- > 0) out += static_cast<char>(value >> (8 * width));
}

std::string frame(std::uint32_t first_word, bool last, std::string_view payload) {
  std::string out;
  append_big_endian(out, first_word, 4);
  append_big_endian(out, last ? 1 : 0, 1);
  append_big_endian(out, payload.size(), 3);
  return out.append(payload);
}

std::string word(std::uint32_t value) {
  std::string out;
  append_big_endian(out, value, 4);
  return out;
}

SpdyFrame::Type control_type(std::uint32_t first_word) {
  if (first_word == syn_stream) return SpdyFrame::Type::open;
  if (first_word == rst_stream) return SpdyFrame::Type::reset;
  return first_word == ping ? SpdyFrame::Type::ping : SpdyFrame::Type::other;
}

}  // namespace

std::optional<SpdyFrame> take_spdy_frame(std::string& buffer) {
  const std::string_view bytes = buffer;
  if (bytes.size() < header_size) return std::nullopt;
  const std::size_t size = read_big_endian(bytes.substr(5, 3));
  if (bytes.size() - header_size < size) return std::nullopt;

  const auto first_word = static_cast<std::uint32_t>(read_big_endian(bytes.substr(0, 4)));
  const std::string_view payload = bytes.substr(header_size, size);
  SpdyFrame result{.id = first_word, .last = (bytes[4] & 1) != 0};
  if ((first_word & control_bit) == 0) {
    result.bytes = payload;
  } else {
    result.type = control_type(first_word);
    result.id = static_cast<std::uint32_t>(read_big_endian(payload.substr(0, 4)));
  }
  buffer.erase(0, header_size + size);
  return result;
}

std::string spdy_accept(std::uint32_t stream, bool first) {
  constexpr auto zlib_header = "\x78\x01"sv;
  constexpr auto no_headers = "\x00\x04\x00\xFB\xFF\x00\x00\x00\x00"sv;  // a stored block that holds a count of 0
  constexpr auto flush = "\x00\x00\x00\xFF\xFF"sv;
  return frame(syn_reply, false, word(stream).append(first ? zlib_header : "").append(no_headers).append(flush));
}

std::string spdy_data(std::uint32_t stream, std::string_view bytes, bool last) { return frame(stream, last, bytes); }

std::string spdy_ping(std::uint32_t id) { return frame(ping, false, word(id)); }

}  // namespace skeg::detail
