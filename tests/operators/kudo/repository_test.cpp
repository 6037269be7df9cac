#include <skeg/model/codec.hpp>

#include "download/download.hpp"
#include "download/url.hpp"
#include "operators/kudo/fixture.hpp"
#include "plans/package/archive.hpp"
#include "plans/package/resolver.hpp"
#include "support/mock_server.hpp"
#include "support/paths.hpp"

namespace skeg::plans::test {
namespace {

constexpr const char* mixed_index = R"(
apiVersion: v1
entries:
  db:
    - {appVersion: latest, operatorVersion: 9.0.0}
    - {appVersion: 5.7, operatorVersion: 0.9.0}
    - {appVersion: v10.0.0, operatorVersion: 0.2.0, removed: true}
    - {appVersion: 5.7, operatorVersion: 0.10.0}
    - {appVersion: v10.0.0, operatorVersion: 0.2.0-rc.1}
)";

TEST(RepositoryIndex, GivesTheNewestReleaseThatFits) {
  const Index index = parse_index(mixed_index, "index.yaml");
  const auto found = [&](const Versions& wanted) {
    const Versions versions = find_release(index, "db", wanted, {.name = "local"}).versions;
    return versions.app + " " + versions.operator_;
  };
  EXPECT_EQ(found({}), "v10.0.0 0.2.0-rc.1");
  EXPECT_EQ(found({.app = "5.7.0"}), "5.7 0.10.0");
  EXPECT_EQ(found({.operator_ = "0.9"}), "5.7 0.9.0");
  EXPECT_EQ(found({.app = "latest"}), "latest 9.0.0");
  EXPECT_EQ(error_of([&] { found({.operator_ = "0.2.0"}); }),
            "the repository local has removed db of operator version 0.2.0");
  EXPECT_EQ(error_of([&] { found({.app = "6"}); }), "the repository local has no db of app version 6");
}

TEST(RepositoryIndex, NeedsItsVersions) {
  EXPECT_EQ(error_of([] { parse_index("entries: {}", "i"); }), "i: apiVersion is missing");
  EXPECT_EQ(error_of([] { parse_index("{apiVersion: v1, entries: {a: [{}]}}", "i"); }),
            "i: entries.a[0].operatorVersion is missing");
}

TEST(RepositoryUrl, KeepsNamesAsTextAndHidesCredentials) {
  EXPECT_EQ(web::url_below("http://h/r?token=1", "a b?#.tgz"), "http://h/r/a%20b%3F%23.tgz?token=1");
  EXPECT_EQ(web::shown_url("https://me:p%40ss@h/a@b?token=1"), "https://h/a@b");
  EXPECT_EQ(web::shown_url("https://me:ab/cd@h"), "(a malformed URL)");
  EXPECT_EQ(web::shown_url("https://me:12/cd@h"), "https://(what may hold a password)");
  EXPECT_EQ(web::public_url("https://h:8443/@team/x"), "https://h:8443/@team/x");
  EXPECT_EQ(web::with_credentials_of("https://me:p%2F@h/r", "https://h/a.tgz"), "https://me:p%2F@h/a.tgz");
  for (const char* other : {"http://h/a", "https://h:1/a", "https://g/a"}) {
    EXPECT_EQ(web::with_credentials_of("https://me:p@h/r", other), other);
  }
}

class Repo : public Kudo {
 protected:
  /// Each OperatorVersion, with what its KudoOperator tasks name.
  Words resolve(const std::string& argument) {
    Words names;
    Resolver resolver([&] { return Repository{.name = "local", .url = url()}; },
                      [&](const std::string& warning) { warnings_.push_back(warning); });
    for (const Package& package : resolver.resolve_with_dependencies(argument, {})) {
      names.push_back(package.version.metadata.name);
      for (const Task& task : package.version.spec.tasks) {
        if (task.kind == "KudoOperator") names.back() += " " + task.spec.package + "@" + task.spec.operatorVersion;
      }
    }
    return names;
  }

  std::string resolving_error(const std::string& argument) {
    return error_of([&] { resolve(argument); });
  }

  void write_index(const std::string& release) const {
    write("www", {{"index.yaml", "{apiVersion: v1, entries: {paint: [{operatorVersion: 1.0.0, " + release + "}]}}"}});
  }

  Words warnings_;
};

TEST_F(Repo, ChecksTheDigestAndTriesEachUrl) {
  const std::string good = pack_archive(sample_package());
  write("www", {{"good.tgz", good},
                {"swapped.tgz", pack_archive(edited(sample_package(), "params.yaml", "red", "blue"))},
                {"other.tgz", pack_archive(sample_package("other"))}});
  const std::string digest = "digest: " + archive_digest(good);

  write_index(digest + ", urls: [gone.tgz, swapped.tgz]");
  EXPECT_THAT(resolving_error("paint"), AllOf(HasSubstr("gone.tgz: the server answered 404"),
                                              HasSubstr("but the index says " + archive_digest(good))));
  write_index(digest + ", urls: [swapped.tgz, '" + url("good.tgz") + "']");
  EXPECT_THAT(resolve("paint"), ElementsAre("paint-1.0.0"));
  EXPECT_THAT(warnings_, IsEmpty());

  write_index("urls: [other.tgz]");
  EXPECT_THAT(resolving_error("paint"), HasSubstr("holds other-1.0.0 instead"));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("has no digest")));
  write_index("urls: ['file://" + path("www/good.tgz").string() + "']");
  EXPECT_THAT(resolving_error("paint"), HasSubstr("Unsupported protocol"));
}

TEST_F(Repo, ResolvesDependenciesOfEveryKindOnce) {
  publish(sample_package("base", "1.0.0"));
  publish(sample_package("base", "2.0.0"));
  Files boxed = sample_package("boxed", "1.0.0", {"./inner", "./nested.tgz"});
  for (const auto& [name, text] : sample_package("inner", "3.0.0", {"base"})) boxed["inner/" + name] = text;
  boxed["nested.tgz"] = pack_archive(sample_package("nested"));
  write("www", {{"boxed", pack_archive(boxed)}});
  write("top", sample_package("top", "1.0.0", {"../side", url("boxed")}));
  write("side", sample_package("side", "1.0.0", {"base"}));
  EXPECT_THAT(resolve(path("top")),
              ElementsAre("base-2.0.0", "side-1.0.0 base@2.0.0", "inner-3.0.0 base@2.0.0", "nested-1.0.0",
                          "boxed-1.0.0 inner@3.0.0 nested@1.0.0", "top-1.0.0 side@1.0.0 boxed@1.0.0"));
}

TEST_F(Repo, RefusesCirclesAndEndlessChains) {
  write("a", sample_package("a", "1.0.0", {"../b"}));
  write("b", sample_package("b", "1.0.0", {"../a"}));
  EXPECT_THAT(resolving_error(path("a")), HasSubstr("a-1.0.0 -> b-1.0.0 -> a-1.0.0"));
  for (std::size_t link = 0; link <= max_packages; ++link) {
    write(std::to_string(link),
          sample_package("p" + std::to_string(link), "1.0.0", {"../" + std::to_string(link + 1)}));
  }
  EXPECT_EQ(resolving_error(path("0")), "p0-1.0.0 needs more than 100 packages");
  write("a", sample_package("a", "1.0.0", Words(1001, "../b")));
  write("b", sample_package("b"));
  EXPECT_THAT(resolving_error(path("a")), HasSubstr("more than 1,000 KudoOperator tasks"));
}

TEST_F(Repo, KeepsTheDependenciesOfAnArchiveInsideIt) {
  write("side", sample_package("side"));
  for (const std::string& child : Words{"../side", "./a/../../side", path("side").string()}) {
    write(".", {{"a.tgz", pack_archive(sample_package("a", "1.0.0", {child}))}});
    EXPECT_THAT(resolving_error(path("a.tgz")), HasSubstr(child + " is outside the archive"));
  }
}

TEST_F(Repo, NeverTakesABareWordAsAFolder) {
  publish(sample_package("test"));
  write("paint", sample_package());
  EXPECT_THAT(refusal({"package", "verify", "paint"}), HasSubstr("has no package paint; a folder is written ./paint"));
  EXPECT_THAT(kudo({"package", "list", "tasks", "test"}), HasSubstr("test-1.0.0"));  // Also the name of a verb.
}

TEST_F(Repo, IsSearched) {
  publish(sample_package("paint", "1.9.0"));
  publish(edited(sample_package("paint", "1.10.0"), "operator.yaml", "", "description: \"a\\e[2Jb\"\n"));
  publish(sample_package("brush"));
  EXPECT_EQ(kudo({"search", "AIN"}),
            "NAME    OPERATOR VERSION   APP VERSION   DESCRIPTION\npaint   1.10.0                           a [2Jb\n");
  EXPECT_EQ(parse_json(kudo({"search", "-a", "-o", "json"})).size(), 3U);
  EXPECT_THAT(kudo({"package", "list", "tasks", "paint", "--operator-version", "1.9.0"}), HasSubstr("paint-1.9.0"));
}

TEST_F(Repo, KeepsARemovedReleaseRemoved) {
  write_index("removed: true");
  publish(sample_package());
  EXPECT_THAT(resolving_error("paint"), HasSubstr("has removed paint"));
}

TEST_F(Repo, IsAddedChosenAndRemoved) {
  publish(sample_package());
  write("www/more", {{"brush.tgz", pack_archive(sample_package("brush"))}});
  EXPECT_THAT(refusal({"repo", "add", "more", url("more")}), HasSubstr("404"));
  kudo({"repo", "index", "www/more", "--merge-repo", "local"});
  EXPECT_THAT(refusal({"repo", "index", "www/more"}), HasSubstr("-w replaces it"));
  kudo({"repo", "add", "more", "http://me:hush@" + url("more").substr(7)});
  EXPECT_THAT(refusal({"repo", "add", "more", url()}), HasSubstr("already"));
  kudo({"repo", "context", "more"});
  EXPECT_THAT(kudo({"repo", "list"}), AllOf(HasSubstr("*more"), HasSubstr("\nlocal"), Not(HasSubstr("hush"))));
  kudo({"package", "verify", "brush"});
  kudo({"package", "verify", "paint"});
  EXPECT_THAT(refusal({"package", "verify", "brush", "--repo", "local"}), HasSubstr("has no package brush"));
  kudo({"repo", "remove", "more"});
  EXPECT_THAT(refusal({"search"}), HasSubstr("no repository is current"));
  EXPECT_THAT(refusal({"repo", "context", "more"}), HasSubstr("there is no repository more"));
}

TEST_F(Repo, VerifiesTlsAndStaysOnIt) {
  publish(sample_package());
  skeg::test::MockServer secure;
  const std::string archive = secure.config().server + "/a.tgz";
  EXPECT_THAT(refusal({"package", "verify", archive}), HasSubstr("certificate"));

  write(".", {{"ca.pem", secure.authority().certificate}});
  testing::ProcessOptions trusting = surroundings();
  trusting.env["SSL_CERT_FILE"] = path("ca.pem").string();
  const Words command{skeg::test::program_path("kubectl-kudo").string(), "package", "verify", archive};
  secure.enqueue({.body = pack_archive(sample_package())});
  EXPECT_EQ(testing::Process(command, trusting).wait().output, "package is valid\n");
  secure.enqueue({.status = 302, .headers = {{"Location", url("paint-1.0.0.tgz")}}});
  EXPECT_THAT(testing::Process(command, trusting).wait().errors, HasSubstr("Unsupported protocol"));
}

TEST(RepositoryDownload, StopsAtItsLimit) {
  const detail::HttpServer server({}, [](const detail::HttpRequest&) -> detail::HttpResponse {
    return {.stream = [](const detail::HttpWrite& send) {
      const std::string mebibyte(std::size_t{1} << 20U, 'x');
      for (int count = 0; count < 100 && send(mebibyte);) ++count;
      return true;
    }};
  });
  EXPECT_THAT(error_of([&] { web::download("http://127.0.0.1:" + std::to_string(server.port())); }),
              HasSubstr("larger than 64 MiB"));
}

}  // namespace
}  // namespace skeg::plans::test
