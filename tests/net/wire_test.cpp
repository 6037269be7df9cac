// The parts that read bytes and do no I/O, fed in pieces of every size.

#include <gmock/gmock.h>

#include "net/http/gunzip.hpp"
#include "net/http/http1_wire.hpp"
#include "net/http/tunnels.hpp"
#include "support/gzip.hpp"
#include "support/property.hpp"

namespace skeg::detail {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

void in_pieces(std::string_view bytes, const std::function<void(std::string_view)>& take) {
  const std::size_t size = *rc::gen::inRange<std::size_t>(1, 50);
  for (std::size_t at = 0; at < bytes.size(); at += size) take(bytes.substr(at, size));
}

TEST(Http1Wire, GivesBackWhatWasWritten) {
  test::check_property([](const std::vector<std::string>& pieces) {
    std::string bytes = reply_head(103, {}) + reply_head(201, {{"A", "1"}, {"Transfer-Encoding", "chunked"}});
    std::string sent;
    for (const std::string& piece : pieces) {
      if (!piece.empty()) bytes += body_chunk(piece);
      sent += piece;
    }
    ReplyReader reader{1000};
    std::optional<Http1Head> head;
    std::string received;
    in_pieces(bytes + body_chunk("") + "next", [&](std::string_view piece) {
      reader.feed(piece);
      if (!head) head = reader.read_head();
      if (head) received += reader.read_body();
    });
    RC_ASSERT(bool{head && head->status == 201 && header_value(head->headers, "a") == "1" && head->keep_alive});
    RC_ASSERT(bool{received == sent && reader.is_done() && reader.rest() == "next"});
  });
}

TEST(Http1Wire, WritesNothingThatWouldPassForMore) {
  EXPECT_THROW(request_head("GET", "/a HTTP/1.1", {}), UsageError);
  EXPECT_THROW(request_head("GET", "/", {{"A", "1\r\nB: 2"}}), UsageError);
  EXPECT_THROW(request_head("GET", "/", {{"A: 1\nB", "2"}}), UsageError);
}

TEST(Gunzip, ReadsAnyNumberOfMembersInAnyPieces) {
  test::check_property([](const std::vector<std::string>& members) {
    std::string packed, plain, unpacked;
    for (const std::string& member : members) {
      packed += test::gzipped(member);
      plain += member;
    }
    RC_ASSERT(gunzip(packed, plain.size()) == plain);
    Gunzip stream;
    in_pieces(packed, [&](std::string_view piece) {
      for (std::size_t size = 3; size == 3;) size = stream.unpack(piece, unpacked, 3);
    });
    stream.expect_end();
    RC_ASSERT(unpacked == plain);
  });
}

TEST(Gunzip, RefusesWhatIsCutShortSpoiledOrTooLarge) {
  const std::string packed = test::gzipped("abcdef");
  EXPECT_THAT([&] { gunzip(packed.substr(0, packed.size() - 1), 6); },
              ThrowsMessage<NetFailure>(HasSubstr("too early")));
  EXPECT_THAT([&] { gunzip(packed + "junk", 6); }, ThrowsMessage<NetFailure>(HasSubstr("malformed gzip")));
  EXPECT_THAT([&] { gunzip(packed, 5); }, ThrowsMessage<NetFailure>(HasSubstr("too large")));
}

TEST(Gunzip, UnpacksABodyThatItHadToMeasureFirst) {
  const std::string member = test::gzipped(std::string(1'000'000, 'x'));
  std::string packed;
  for (int i = 0; i < 70; ++i) packed += member;
  const std::string plain = gunzip(packed + test::gzipped("end"), SIZE_MAX);
  EXPECT_EQ(plain.size(), 70'000'003U);
  EXPECT_EQ(plain.find_first_not_of('x'), 70'000'000U);
}

TEST(Tunnels, PassOnAllThatFollowsTheProxysAnswer) {
  test::check_property([](const std::string& payload) {
    const std::string answer =
        *rc::gen::element("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"s, "\5\2\1\0\5\0\0\1abcdPP"s,
                          "\5\0\5\0\0\3\4hostPP"s, "\5\0\5\0\0\4"s + std::string(18, 'x'));
    const auto tunnel = (answer.starts_with("HTTP") ? http_tunnel : socks_tunnel)({.user = "u"}, {"host", 1});
    std::string up, down;
    in_pieces(answer + payload, [&](std::string_view piece) { tunnel->receive(piece, up, down); });
    RC_ASSERT(bool{tunnel->is_open() && up == payload});
  });
}

TEST(Tunnels, SayWhyAProxyRefusedAndNeverThePassword) {
  for (const auto& [make, answer, cause] : {std::tuple{&http_tunnel, "HTTP/1.1 407 secret\r\n\r\n"s, "answered 407"},
                                            {&http_tunnel, "secret\r\n\r\n\r\n"s, "malformed"},
                                            {&socks_tunnel, "HTTP/1.1 400"s, "does not speak SOCKS"},
                                            {&socks_tunnel, "\5\2\1\1"s, "another user or password"},
                                            {&socks_tunnel, "\5\0\5\5"s, "SOCKS error 5"}}) {
    std::string up, down;
    const auto tunnel = make({.user = "u", .password = "secret"}, {"host", 1});
    const std::string bytes = answer;
    EXPECT_THAT([&] { tunnel->receive(bytes, up, down); },
                ThrowsMessage<NetFailure>(::testing::AllOf(HasSubstr(cause), ::testing::Not(HasSubstr("secret")))));
  }
}

}  // namespace
}  // namespace skeg::detail
