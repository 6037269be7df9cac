#pragma once

#include <iostream>
#include <string>

#include <skeg/k8s/apps/v1.hpp>
#include <skeg/k8s/batch/v1.hpp>
#include <skeg/k8s/core/v1.hpp>
#include <skeg/skeg.hpp>

#include "generated/docs/extracted.hpp"

// The names that the pages use without saying where they come from. Nothing is linked, so declarations are enough.
namespace docs {

using namespace std::chrono_literals;
using skeg::k8s::apps::v1::Deployment;
using skeg::k8s::batch::v1::Job;
using skeg::k8s::core::v1::ConfigMap;
using skeg::k8s::core::v1::Pod;
using skeg::k8s::core::v1::Secret;
using skeg::k8s::core::v1::Service;

struct Website {
  static constexpr skeg::Kind skeg_kind{.group = "skeg.example", .version = "v1", .kind = "Website"};
  skeg::ObjectMeta metadata{};
  struct Spec {
    std::string theme{};
  } spec{};
};

extern const skeg::Client client;
extern skeg::Operator op;
extern const Website site;

}  // namespace docs
