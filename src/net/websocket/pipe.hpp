#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/append.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/core/buffers_prefix.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/error.hpp>
#include <boost/beast/core/role.hpp>

#include "net/link/connection.hpp"

namespace skeg::detail {

/// A connection as the stream that Beast reads and writes. Its operations complete when its context is polled.
class BeastPipe {
 public:
  using executor_type = boost::asio::io_context::executor_type;
  using ErrorCode = boost::beast::error_code;

  BeastPipe(boost::asio::io_context& io, Connection& connection) : io_(io), connection_(connection) {}

  executor_type get_executor() { return io_.get_executor(); }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    room_ = boost::beast::buffers_front(buffers);
    reader_ = std::forward<Handler>(handler);
  }

  // It never fails, as Beast would then stop reading too, and lose what the peer last said.
  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    const std::string bytes = boost::beast::buffers_to_string(buffers);
    connection_.send(bytes);
    complete(std::forward<Handler>(handler), {}, bytes.size());
  }

  /// Completes the read under way with at most `limit` bytes. False if there is none, or nothing has arrived.
  bool deliver(std::size_t limit) {
    if (!reader_) return false;
    if (taken_ == input_.size()) {
      input_ = connection_.take();
      taken_ = 0;
    }
    if (input_.empty()) ending_ = connection_.ending();
    if (input_.empty() && !ending_) return false;
    const std::size_t size = input_.copy(static_cast<char*>(room_.data()), std::min(room_.size(), limit), taken_);
    taken_ += size;
    complete(std::exchange(reader_, nullptr), ending_ ? ErrorCode{boost::asio::error::eof} : ErrorCode{}, size);
    return true;
  }

  /// Why a read has met the end, if one has.
  const std::optional<NetFailure>& ending() const { return ending_; }

  // The connection is its owner's to close.
  friend void beast_close_socket(BeastPipe& /*pipe*/) {}
  template <class Handler>
  friend void async_teardown(boost::beast::role_type /*role*/, BeastPipe& pipe, Handler&& handler) {
    boost::asio::post(pipe.get_executor(), boost::asio::append(std::forward<Handler>(handler), ErrorCode{}));
  }

 private:
  using Completion = boost::asio::any_completion_handler<void(ErrorCode, std::size_t)>;

  void complete(Completion handler, ErrorCode error, std::size_t size) {
    boost::asio::post(get_executor(), [handler = std::move(handler), error, size]() mutable { handler(error, size); });
  }

  boost::asio::io_context& io_;
  Connection& connection_;
  Completion reader_;
  boost::asio::mutable_buffer room_;
  std::string input_;
  std::size_t taken_ = 0;
  std::optional<NetFailure> ending_;
};

}  // namespace skeg::detail
