#include <unistd.h>

#include "fixture.hpp"
#include "support/client_helpers.hpp"
#include "support/system/environment.hpp"
#include "support/system/scratch_folder.hpp"
#include "support/system/subprocess.hpp"

namespace skeg::test {
namespace {

class Page : public Observed {
 protected:
  void SetUp() override {
    for (const char* name : {"chromium", "chromium-browser"}) {
      if (!browser_) browser_ = detail::find_program(name, detail::process_environment("PATH"));
    }
    if (!browser_) GTEST_SKIP() << "there is no chromium on PATH";
    start();
  }

  /// The body after the page's script has run, without that script.
  std::string render(const std::string& fragment) const {
    const detail::ScratchFolder profile;
    std::vector<std::string> command{*browser_,
                                     "--headless",
                                     "--disable-gpu",
                                     "--disable-quic",
                                     "--disable-dev-shm-usage",
                                     "--no-first-run",
                                     "--no-proxy-server",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--disable-sync",
                                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                                     "--user-data-dir=" + profile.path().string(),
                                     "--enable-logging=stderr",
                                     "--virtual-time-budget=1000",
                                     "--dump-dom"};
    if (geteuid() == 0) command.emplace_back("--no-sandbox");  // It does not start as root otherwise.
    command.push_back("http://" + address("diagnostics") + "/" + fragment);
    const testing::ProcessResult result = testing::Process(command).wait(std::chrono::minutes{4});
    EXPECT_THAT(result.errors, Not(HasSubstr("Content Security Policy")));
    const std::size_t body = result.output.find("<body>");
    return result.output.substr(body, result.output.rfind("<script>\"use strict\"") - body);
  }

 private:
  std::optional<std::filesystem::path> browser_;
};

TEST_F(Page, ShowsTheOperatorAndAnObjectWithItsTextAsText) {
  create("hostile", "fail", "<img src=x onerror=alert(1)></td><script>alert(1)</script>");
  create("patient", "copy", "label");
  await_result("hostile", "failed");
  await_result("patient", "waiting");
  client.create(config_map("label"));
  await_result("patient", "done");

  const std::string page = render("#kind=Parcel&namespace=" + home + "&name=patient");
  const auto part = [&](const std::string& id) {
    const std::size_t start = page.find("id=\"" + id + "\"");
    return page.substr(start, page.find("</section>", start) - start);
  };
  EXPECT_THAT(part("controllers"), HasSubstr("<td>parcel-operator</td><td>Parcel</td><td class=\"number\">2</td>"));
  EXPECT_THAT(part("watches"), HasSubstr("configmaps"));
  EXPECT_THAT(part("watches"), HasSubstr(">live<"));
  EXPECT_THAT(part("attention"), HasSubstr("Refused: &lt;img src=x onerror=alert(1)&gt;&lt;/td&gt;&lt;script&gt;"));
  EXPECT_THAT(part("attention"), Not(HasSubstr("patient")));
  EXPECT_THAT(page, Not(HasSubstr("<img")));
  EXPECT_THAT(part("object"), HasSubstr("a change to <code>configmaps " + home + "/label</code>"));
  EXPECT_THAT(part("object"), HasSubstr("apply configmaps " + home + "/patient-copy"));
  EXPECT_THAT(part("object"), HasSubstr("LabelMissing: no ConfigMap label"));
}

using PageHeaders = Observed;

TEST_F(PageHeaders, AllowNothingButItsOwnScriptAndStyle) {
  start();
  const std::string policy = detail::header_value(get("diagnostics", "/").headers, "Content-Security-Policy");
  EXPECT_THAT(policy, HasSubstr("default-src 'none'; script-src 'sha256-"));
  EXPECT_THAT(policy, HasSubstr("frame-ancestors 'none'"));
  EXPECT_THAT(policy, Not(HasSubstr("unsafe")));
}

}  // namespace
}  // namespace skeg::test
