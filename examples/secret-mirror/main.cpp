// A controller of a kind that it does not own. It copies each annotated Secret into the namespaces that match, and
// that agree to take copies from the Secret's namespace:
//
//   kubectl annotate secret registry --namespace infra skeg.example/mirror-to=team=web
//   kubectl annotate namespace shop skeg.example/mirror-from=infra,certificates

#include <string>

#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>

using skeg::k8s::core::v1::Namespace;
using skeg::k8s::core::v1::Secret;

constexpr auto mirror_to = "skeg.example/mirror-to";
constexpr auto mirror_from = "skeg.example/mirror-from";

// The operator may write Secrets everywhere. Without this, so could anyone who may create one somewhere.
bool accepts(const Namespace& target, const std::string& source) {
  const auto sources = target.metadata.annotations.find(mirror_from);
  return sources != target.metadata.annotations.end() &&
         ("," + sources->second + ",").find("," + source + ",") != std::string::npos;
}

skeg::Outcome reconcile(const Secret& secret, skeg::Pass<Secret>& pass) {
  skeg::Selector targets;
  try {
    targets = skeg::Selector::parse(secret.metadata.annotations.at(mirror_to));
  } catch (const skeg::ParseError& error) {
    pass.event("BadSelector", error.what(), {.warning = true});
    return skeg::failed("BadSelector", error.what());
  }

  // The list is remembered, so a namespace that appears or is relabelled later brings another pass.
  for (const Namespace& target : pass.list<Namespace>({.labels = targets})) {
    if (target.metadata.name == secret.metadata.namespace_ || !target.metadata.deletionTimestamp.empty()) continue;
    if (!accepts(target, secret.metadata.namespace_)) continue;
    const Secret copy{.metadata = {.name = secret.metadata.name, .namespace_ = target.metadata.name},
                      .data = secret.data,
                      .type = secret.type};
    try {
      pass.apply(copy, {.owner = skeg::Owner::label});  // An owner reference cannot cross namespaces.
    } catch (const skeg::OwnershipError& error) {
      pass.event("NameTaken", error.what(), {.warning = true});
    }
  }
  pass.prune();
  return skeg::done();
}

skeg::Operator make_operator() {
  skeg::Operator op{"secret-mirror"};
  op.control<Secret>(reconcile)
      .when([](const Secret& secret) { return secret.metadata.annotations.contains(mirror_to); })
      .clean_up_when_deselected()  // Removing the annotation removes the copies.
      .owns<Secret>()
      .reads<Namespace>();
  return op;
}

int main(int argc, char** argv) { return make_operator().main(argc, argv); }
