#pragma once

#include <vector>

#include "testing/explorer/ledger.hpp"

// Who wrote which part of an object, according to its `managedFields`.
namespace skeg::detail {

/// Its metadata, with only those labels, annotations, finalizers and owner references that the scenario set.
Json authored_metadata(const LedgerObject& object);

bool scenario_wrote_status(const LedgerObject& object);
bool scenario_wrote_more_than_status(const LedgerObject& object);

/// The sets of fields that others than the scenario have applied. Empty for an object that was only created.
std::vector<Json> applied_field_sets(const LedgerObject& object);

/// The single values in or below those fields, apart from metadata, status and the keys of list items.
std::vector<Json::json_pointer> applied_values(const LedgerObject& object);

}  // namespace skeg::detail
