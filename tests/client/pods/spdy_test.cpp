#include "testing/kubelet/spdy.hpp"

#include "support/property.hpp"

namespace skeg::detail {
namespace {

TEST(Spdy, GivesBackWhatWasEncoded) {
  test::check_property([](std::uint16_t id, bool last, const std::string& bytes) {
    const std::string whole = spdy_data(id, bytes, last);
    std::string buffer = whole.substr(0, *rc::gen::inRange<std::size_t>(0, whole.size()));
    RC_ASSERT(!take_spdy_frame(buffer).has_value());
    buffer = whole + spdy_ping(id);
    const SpdyFrame data = take_spdy_frame(buffer).value(), ping = take_spdy_frame(buffer).value();
    RC_ASSERT(bool{data.type == SpdyFrame::Type::data && data.id == id && data.last == last && data.bytes == bytes});
    RC_ASSERT(bool{ping.type == SpdyFrame::Type::ping && ping.id == id && buffer.empty()});
  });
}

}  // namespace
}  // namespace skeg::detail
