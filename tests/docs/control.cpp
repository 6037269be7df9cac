// The pages on reconcilers.

#include <skeg/control/sha256.hpp>

#include "context.hpp"

namespace docs::controllers_page {

using Bucket = Website;
Deployment deployment_for(const Website& website, const ConfigMap& theme);
void ensure_bucket(const std::string& region, const std::string& id);

#include "generated/docs/controllers/1.inc"
#include "generated/docs/controllers/2.inc"
#include "generated/docs/controllers/3.inc"

}  // namespace docs::controllers_page

namespace docs::children_page {

struct Database {
  struct Spec {
    skeg::k8s::core::v1::PodTemplateSpec podTemplate{};
  } spec{};
};

void customise(const Database& database, const skeg::k8s::core::v1::PodTemplateSpec& ours) {
#include "generated/docs/children/1.inc"
}

}  // namespace docs::children_page

namespace docs::outside_resource_page {

struct Bucket {
  static constexpr skeg::Kind skeg_kind{.group = "skeg.example", .version = "v1", .kind = "Bucket"};
  skeg::ObjectMeta metadata{};
  struct Spec {
    int quotaGiB{};
  } spec{};
};

void ensure_storage(const std::string& id, int quota);
void destroy_storage(const std::string& id);

#include "generated/docs/outside-resource/1.inc"

}  // namespace docs::outside_resource_page

namespace docs::rolling_pods_page {

Deployment deployment_for(const Website& website);

#include "generated/docs/rolling-pods/1.inc"

}  // namespace docs::rolling_pods_page

namespace docs::pausing_page {

#include "generated/docs/pausing/1.inc"

}  // namespace docs::pausing_page

namespace docs::long_work_page {

std::string upload(const std::string& theme, const std::stop_token& stop);

#include "generated/docs/long-work/1.inc"

}  // namespace docs::long_work_page

namespace docs::optional_kinds_page {

struct Certificate {
  static constexpr skeg::Kind skeg_kind{.group = "cert-manager.io", .version = "v1", .kind = "Certificate"};
  skeg::ObjectMeta metadata{};
};

Certificate certificate_for(const Website& website);

#include "generated/docs/optional-kinds/1.inc"

}  // namespace docs::optional_kinds_page

namespace docs::clusters_page {

Deployment deployment_for(const Website& website);

#include "generated/docs/clusters/1.inc"

}  // namespace docs::clusters_page

namespace docs::backup_page {

void write_sample_pages(const Website& website);

#include "generated/docs/backup/1.inc"

}  // namespace docs::backup_page
