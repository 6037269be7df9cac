#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include <skeg/client/log.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/model/codec.hpp>

#include "host/webhook/router.hpp"
#include "support/text/base64.hpp"

namespace {

using namespace skeg;
using k8s::core::v1::Service;

detail::WebhookRouter make_router() {
  set_log_sink([](const LogRecord&) {});
  const Mutator<Service> edit = [](Service& service, Admission<Service>&) {
    service.metadata.labels["a/b"] = "c";
    service.spec.ports.insert(service.spec.ports.begin(), {.name = "first"});
    return allowed();
  };
  return {{.admissions = {detail::admission_spec<Service>(true, edit, {})}}, {}};
}

detail::HttpResponse post(std::string body) {
  static const detail::WebhookRouter router = make_router();
  return router.answer({.method = "POST",
                        .path = "/mutate.v1.services",
                        .headers = {{"Content-Type", "application/json"}},
                        .body = std::move(body)});
}

}  // namespace

// Any body is answered or refused with 400. As the end of an object in a review, its patch applies and makes the edit.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string input(reinterpret_cast<const char*>(data), size);
  const std::string review = R"({"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{"uid":"1",)"
                             R"("operation":"CREATE","object":{"apiVersion":"v1","kind":"Service")" +
                             input + "}}}";
  for (const std::string& body : {input, review}) {
    const detail::HttpResponse reply = post(body);
    if (reply.status == 400) continue;
    if (reply.status != 200) std::abort();
    const Json response = parse_json(reply.body).at("response");
    const Json request = parse_json(body).at("request");
    if (!response.contains("patch") || request.at("operation") == "DELETE") continue;
    const Json patch = parse_json(detail::base64_decode(response.at("patch").get<std::string>()).value());
    const auto service = decode<Service>(request.at("object").patch(patch));
    if (service.metadata.labels.at("a/b") != "c" || service.spec.ports.at(0).name != "first") std::abort();
  }
  return 0;
}
