#pragma once

#include <string>

#include <skeg/client/client.hpp>

#include "host/webhook/rotation.hpp"
#include "support/text/secret_mask.hpp"

namespace skeg::detail {

/// Reads the Secret, renews its certificates if `rotation` says so, and gives what it then holds. Of replicas that
/// race, one writes and the others take its result. Throws `Error` if the name is taken by somebody else's Secret.
SharedCertificates refresh_certificate_secret(const Client& client, const std::string& name, const Rotation& rotation,
                                              Duration lifetime);

}  // namespace skeg::detail
