#include "net/http/gunzip.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <new>

#define ZLIB_CONST
#include <zlib.h>

#include "net/failure.hpp"

namespace skeg::detail {
namespace {

/// A body up to this size is unpacked once. A larger one is measured first.
constexpr std::size_t taken_on_trust = std::size_t{64} << 20U;
constexpr std::size_t unpacked_at_once = std::size_t{64} << 10U;

}  // namespace

Gunzip::Gunzip() : stream_(std::make_unique<z_stream>()) {
  constexpr int gzip_only = 16;
  if (inflateInit2(stream_.get(), MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc{};
}

Gunzip::~Gunzip() { inflateEnd(stream_.get()); }

std::size_t Gunzip::unpack(std::string_view& packed, std::string& plain, std::size_t limit) {
  std::array<char, unpacked_at_once> piece;
  std::size_t total = 0;
  while (total < limit && !(between_members_ && packed.empty())) {
    const auto offered = static_cast<uInt>(std::min<std::size_t>(packed.size(), UINT_MAX));
    const auto room = static_cast<uInt>(std::min(piece.size(), limit - total));
    stream_->next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream_->avail_in = offered;
    stream_->next_out = reinterpret_cast<Bytef*>(piece.data());
    stream_->avail_out = room;
    const int result = inflate(stream_.get(), Z_NO_FLUSH);
    if (result == Z_BUF_ERROR) break;
    if (result != Z_OK && result != Z_STREAM_END) {
      throw NetFailure(NetFailure::Kind::broken,
                       std::string{"malformed gzip: "} + (stream_->msg != nullptr ? stream_->msg : zError(result)));
    }
    packed.remove_prefix(offered - stream_->avail_in);
    plain.append(piece.data(), room - stream_->avail_out);
    total += room - stream_->avail_out;
    between_members_ = result == Z_STREAM_END;
    if (between_members_) inflateReset(stream_.get());
  }
  return total;
}

void Gunzip::expect_end() const {
  if (!between_members_) throw NetFailure(NetFailure::Kind::broken, "malformed gzip: it ends too early");
}

std::string gunzip(std::string_view packed, std::size_t limit) {
  Gunzip unpacker;
  std::string plain;
  std::string_view rest = packed;
  std::size_t size = unpacker.unpack(rest, plain, std::min(limit, taken_on_trust));
  for (std::string discarded; size <= limit && unpacker.unpack(rest, discarded, unpacked_at_once) > 0;
       discarded.clear()) {
    size += discarded.size();
  }
  if (size > limit) throw NetFailure(NetFailure::Kind::too_large, "the reply is too large");
  unpacker.expect_end();
  if (size > plain.size()) {
    plain.clear();
    plain.reserve(size);
    unpacker.unpack(packed, plain, size);
  }
  return plain;
}

}  // namespace skeg::detail
