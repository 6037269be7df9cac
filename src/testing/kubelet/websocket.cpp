#include "testing/kubelet/websocket.hpp"

#include <array>
#include <span>
#include <utility>

#include <openssl/sha.h>

#include <skeg/model/detail/format.hpp>
#include <skeg/model/error.hpp>

#include "support/text/base64.hpp"

namespace skeg::detail {
namespace {

constexpr unsigned final_bit = 0x80, reserved_bits = 0x70, opcode_bits = 0x0F, control_opcodes = 0x08;
constexpr unsigned mask_bit = 0x80, length_bits = 0x7F;
constexpr unsigned longest_inline = 125, length_in_2_bytes = 126, length_in_8_bytes = 127;
constexpr unsigned continuation = 0x0, last_data_opcode = 0x2, last_control_opcode = 0xA;
constexpr std::size_t mask_size = 4;

struct Header {
  bool last{};
  unsigned opcode{};
  std::string_view mask{};
  std::size_t size{};
  std::uint64_t payload_size{};

  bool control() const { return (opcode & control_opcodes) != 0; }
};

[[noreturn]] void refuse(std::string_view cause) { throw ParseError(format("bad WebSocket frame: {}", cause)); }

std::optional<Header> read_header(std::string_view bytes) {
  if (bytes.size() < 2) return std::nullopt;
  const unsigned first = static_cast<std::uint8_t>(bytes[0]), second = static_cast<std::uint8_t>(bytes[1]);
  Header header{.last = (first & final_bit) != 0, .opcode = first & opcode_bits, .payload_size = second & length_bits};

  if ((first & reserved_bits) != 0) refuse("it uses an extension");
  if (header.opcode > (header.control() ? last_control_opcode : last_data_opcode)) refuse("unknown opcode");
  if (header.control() && (!header.last || header.payload_size > longest_inline)) refuse("split or long control frame");

  std::size_t length_size = 0;
  if (header.payload_size == length_in_2_bytes) length_size = 2;
  if (header.payload_size == length_in_8_bytes) length_size = 8;
  const bool masked = (second & mask_bit) != 0;
  header.size = 2 + length_size + (masked ? mask_size : 0);
  if (bytes.size() < header.size) return std::nullopt;

  if (length_size > 0) header.payload_size = read_big_endian(bytes.substr(2, length_size));
  if (masked) header.mask = bytes.substr(2 + length_size, mask_size);
  return header;
}

void apply_mask(std::span<char> payload, std::string_view mask) {
  if (mask.empty()) return;
  for (std::size_t i = 0; i < payload.size(); ++i) payload[i] = static_cast<char>(payload[i] ^ mask[i % mask_size]);
}

}  // namespace

std::string encode_frame(const WebSocketMessage& message, std::optional<std::uint32_t> mask) {
  const bool numbered = message.type == WebSocketMessage::Type::data;
  const std::size_t size = message.bytes.size() + (numbered ? 1 : 0);
  const unsigned masked = mask ? mask_bit : 0;

  std::string frame;
  append_big_endian(frame, final_bit | static_cast<unsigned>(message.type), 1);
  if (size <= longest_inline) {
    append_big_endian(frame, masked | size, 1);
  } else {
    const bool short_form = size <= UINT16_MAX;
    append_big_endian(frame, masked | (short_form ? length_in_2_bytes : length_in_8_bytes), 1);
    append_big_endian(frame, size, short_form ? 2 : 8);
  }

  std::string key;
  if (mask) append_big_endian(key, *mask, mask_size);
  frame += key;
  if (numbered) frame += static_cast<char>(message.channel);
  frame += message.bytes;
  apply_mask(std::span{frame}.last(size), key);
  return frame;
}

void WebSocketReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(consumed_, 0));
  buffer_ += bytes;
}

std::optional<WebSocketMessage> WebSocketReader::next() {
  while (true) {
    const std::string_view rest = std::string_view{buffer_}.substr(consumed_);
    const std::optional<Header> header = read_header(rest);
    if (!header) return std::nullopt;
    if (!header->control()) {
      if (fragments_.has_value() != (header->opcode == continuation)) refuse("fragments out of order");
      if (header->payload_size > max_message_size - (fragments_ ? fragments_->size() : 0)) {
        refuse(format("a message is over the limit of {} bytes", max_message_size));
      }
    }
    if (rest.size() - header->size < header->payload_size) return std::nullopt;

    std::string payload{rest.substr(header->size, header->payload_size)};
    apply_mask(payload, header->mask);
    consumed_ += header->size + payload.size();
    if (header->control())
      return WebSocketMessage{.type = static_cast<WebSocketMessage::Type>(header->opcode), .bytes = std::move(payload)};

    if (!fragments_) fragments_.emplace();
    *fragments_ += payload;
    if (!header->last) continue;
    const std::string whole = *std::exchange(fragments_, std::nullopt);
    if (!whole.empty())
      return WebSocketMessage{.channel = static_cast<std::uint8_t>(whole[0]), .bytes = whole.substr(1)};
  }
}

std::string websocket_accept(std::string_view key) {
  const std::string salted = std::string{key} + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(reinterpret_cast<const unsigned char*>(salted.data()), salted.size(), digest.data());
  return base64_encode({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

std::uint64_t read_big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

void append_big_endian(std::string& out, std::uint64_t value, int width) {
  while (width-- > 0) out += static_cast<char>(value >> (8 * width));
}

}  // namespace skeg::detail
