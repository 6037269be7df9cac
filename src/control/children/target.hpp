#pragma once

#include <functional>

#include <skeg/client/log.hpp>

#include "control/children/rules/claim.hpp"
#include "control/children/writing.hpp"
#include "control/pass/preconditions.hpp"

// The steps that every write to another object shares.
namespace skeg::detail {

Parent parent_of(const Primary& primary);

/// The same for finding out whose an object is, in the cluster that is written to.
Parent parent_of(const Writing& writing);

/// The key that an encoded object names. Throws `UsageError` if it has no name.
Key key_in(const Primary& primary, const Resource& resource, const ObjectMeta& metadata);

/// Throws `UsageError`, naming the line to add, for a typed kind at home that was not declared with this `right`.
const Binding& declared_binding(Reader& reader, const ControllerSpec& spec, const KindInfo& kind, const Key& key,
                                bool Use::* right, std::string_view declaration);

/// Runs `attempt` on `current`, which may be null, and again on the live object for as long as it proves outdated.
RecordPtr until_current(Reader& reader, const Binding& binding, const Key& key, RecordPtr current,
                        const std::function<RecordPtr(const RecordPtr&)>& attempt);

/// Asks the server whether this field manager has written the very object, as opposed to one that it was copied from.
bool was_written_by(const Client& client, const std::string& manager, const Resource& resource,
                    const ObjectMeta& object);

/// Deletes exactly this version of an object.
void delete_version(const Client& client, const Log& log, const Resource& resource, const Record& object,
                    Propagation propagation);

/// Throws `Cancelled` if the owner is gone, or its deletion began during the pass. With `live` the server is asked.
void confirm_owner(Primary& primary, bool live);

/// Has the pass store the finalizer for children by label. False if it has asked for that before.
bool want_children_finalizer(Primary& primary);

/// Has the owner hold what is needed to find the child again. Call it before the child is made or tied.
void prepare_owner(const Writing& writing, const KindInfo& kind, const Key& key, Owner owner, bool exists,
                   bool takes_over);

/// Brings the ties and marks of a child that is ours up to date, and changes nothing else.
RecordPtr update_marks(const Client& client, const Primary& primary, const Resource& resource, const RecordPtr& child,
                       Owner owner);

}  // namespace skeg::detail
