#pragma once

#include <boost/asio/basic_stream_socket.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "net/link/loop.hpp"

namespace skeg::detail {

namespace asio = boost::asio;
using AsioError = boost::system::error_code;
using AsioExecutor = asio::io_context::executor_type;
using AsioSocket = asio::basic_stream_socket<asio::ip::tcp, AsioExecutor>;

struct Loop::Context {
  asio::io_context io{1};
  asio::executor_work_guard<AsioExecutor> never_out_of_work{io.get_executor()};
};

}  // namespace skeg::detail
