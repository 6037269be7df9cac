#include "client/requests/call.hpp"

#include "client/requests/call_driver.hpp"
#include "client/requests/session.hpp"

namespace skeg::detail {
namespace {

Reply send_through(const Client& client, std::size_t interceptors, Call& call) {
  const View& view = View::of(client);
  view.complete(call);
  if (interceptors == 0) return CallDriver{client, call}.run();
  return (*view.interceptors[interceptors - 1])(
      call, [&client, interceptors](Call& passed) { return send_through(client, interceptors - 1, passed); });
}

}  // namespace

Reply send(const Client& client, Call call) { return send_through(client, View::of(client).interceptors.size(), call); }

}  // namespace skeg::detail
