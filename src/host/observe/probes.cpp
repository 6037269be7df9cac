#include "host/observe/probes.hpp"

#include <skeg/client/log.hpp>

#include "host/observe/replies.hpp"
#include "support/exception_text.hpp"
#include "support/text/text.hpp"

namespace skeg::detail {
namespace {

bool passes(const ReadyCheck& check) {
  try {
    return check.holds();
  } catch (...) {
    // Not in the reply, which anyone in the cluster can ask for.
    Log().warning("the readiness check {} threw: {}", check.name, current_exception_text());
    return false;
  }
}

}  // namespace

HttpResponse Probes::answer(const HttpRequest& request) {
  const bool liveness = request.path == "/healthz";
  if (!liveness && request.path != "/readyz") return line_reply(404, "this address serves /healthz and /readyz");
  if (!only_reads(request)) return wrong_method();
  if (!liveness) return readiness();
  return is_alive_() ? HttpResponse{.body = "ok"} : line_reply(503, "more passes are stuck than can be replaced");
}

HttpResponse Probes::readiness() {
  std::vector<std::string> failed;
  const bool crowded = ++checking_ > most_at_once;
  for (const ReadyCheck& check : checks_) {
    if (!crowded && !passes(check)) failed.push_back(check.name);
  }
  --checking_;
  if (crowded) return line_reply(503, "not ready: earlier checks have not returned");
  return failed.empty() ? HttpResponse{.body = "ok"} : line_reply(503, "not ready: " + joined(failed));
}

}  // namespace skeg::detail
