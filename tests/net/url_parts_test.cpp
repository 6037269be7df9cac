#include "net/url_parts.hpp"

#include "support/property.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

TEST(Urls, ComeApart) {
  const UrlParts parts = split_url("HTTPS://ada:p%40@ss@Host.Example:0443/a/b@c?d#e").value();
  EXPECT_EQ(parts.scheme, "https");
  EXPECT_EQ(parts.user_info, "ada:p%40@ss");
  EXPECT_EQ(parts.host, "host.example");
  EXPECT_EQ(parts.port, 443);
  EXPECT_EQ(parts.path, "/a/b@c");
  EXPECT_EQ(bare_host(split_url("http://[FE80::1%25eth0]").value().host), "fe80::1%eth0");
}

TEST(Urls, ThatCouldBeReadInTwoWaysAreRefused) {
  for (const char* url : {"host", "://host", "http:/host", "http://", "http://a b", "http://a\\b", "http://a:65536",
                          "http://a:-1", "http://::1", "http://[::1", "http://[nonsense]", "http://a/\r\n"}) {
    EXPECT_FALSE(split_url(url)) << url;
  }
}

TEST(Urls, GiveBackAnyTextThatWasEscaped) {
  test::check_property([](const std::string& name, const std::string& value) {
    std::string query;
    append_escaped(query, name);
    query += '=';
    append_escaped(query, value);
    RC_ASSERT(percent_decoded(query) == name + "=" + value);
    const std::multimap<std::string, std::string> twice{{name, value}, {name, value}};
    RC_ASSERT(bool{split_query(query + "&" + query) == twice});
  });
  EXPECT_EQ(percent_decoded("%4%zz%+1%"), "%4%zz%+1%");
  EXPECT_EQ(split_query("a=b+c").begin()->second, "b c");
}

}  // namespace
}  // namespace skeg::detail
