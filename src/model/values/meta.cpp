#include <skeg/model/conditions.hpp>
#include <skeg/model/detail/table.hpp>
#include <skeg/model/meta.hpp>
#include <skeg/model/object.hpp>

namespace skeg {

using detail::Field;
using detail::ListType;
using detail::table;
using detail::Type;
using detail::Wire;

constexpr Field owner_reference_fields[] = {
    SKEG_FIELD(OwnerReference, name, .name = "name", .number = 3, .required = true),
    SKEG_FIELD(OwnerReference, apiVersion, .name = "apiVersion", .number = 5, .required = true),
    SKEG_FIELD(OwnerReference, blockOwnerDeletion, .name = "blockOwnerDeletion", .number = 7),
    SKEG_FIELD(OwnerReference, controller, .name = "controller", .number = 6),
    SKEG_FIELD(OwnerReference, kind, .name = "kind", .number = 1, .required = true),
    SKEG_FIELD(OwnerReference, uid, .name = "uid", .number = 4, .required = true),
};
constinit const Type OwnerReference::skeg_type = table<OwnerReference>(owner_reference_fields);

constexpr Field managed_fields_entry_fields[] = {
    SKEG_FIELD(ManagedFieldsEntry, apiVersion, .name = "apiVersion", .number = 3),
    SKEG_FIELD(ManagedFieldsEntry, fieldsType, .name = "fieldsType", .number = 6),
    SKEG_FIELD(ManagedFieldsEntry, fieldsV1, .name = "fieldsV1", .number = 7, .wire = Wire::raw_json),
    SKEG_FIELD(ManagedFieldsEntry, manager, .name = "manager", .number = 1),
    SKEG_FIELD(ManagedFieldsEntry, operation, .name = "operation", .number = 2),
    SKEG_FIELD(ManagedFieldsEntry, subresource, .name = "subresource", .number = 8),
    SKEG_FIELD(ManagedFieldsEntry, time, .name = "time", .number = 4),
};
constinit const Type ManagedFieldsEntry::skeg_type = table<ManagedFieldsEntry>(managed_fields_entry_fields);

constexpr Field object_meta_fields[] = {
    SKEG_FIELD(ObjectMeta, name, .name = "name", .number = 1),
    SKEG_FIELD(ObjectMeta, annotations, .name = "annotations", .number = 12),
    SKEG_FIELD(ObjectMeta, creationTimestamp, .name = "creationTimestamp", .number = 8),
    SKEG_FIELD(ObjectMeta, deletionGracePeriodSeconds, .name = "deletionGracePeriodSeconds", .number = 10),
    SKEG_FIELD(ObjectMeta, deletionTimestamp, .name = "deletionTimestamp", .number = 9),
    SKEG_FIELD(ObjectMeta, finalizers, .name = "finalizers", .number = 14, .list_type = ListType::set),
    SKEG_FIELD(ObjectMeta, generateName, .name = "generateName", .number = 2),
    SKEG_FIELD(ObjectMeta, generation, .name = "generation", .number = 7, .zero_is_unset = true),
    SKEG_FIELD(ObjectMeta, labels, .name = "labels", .number = 11),
    SKEG_FIELD(ObjectMeta, managedFields, .name = "managedFields", .number = 17),
    SKEG_FIELD(ObjectMeta, namespace_, .name = "namespace", .number = 3),
    SKEG_FIELD(ObjectMeta, ownerReferences, .name = "ownerReferences", .number = 13, .list_type = ListType::map,
               .list_keys = "uid"),
    SKEG_FIELD(ObjectMeta, resourceVersion, .name = "resourceVersion", .number = 6),
    SKEG_FIELD(ObjectMeta, selfLink, .name = "selfLink", .number = 4),
    SKEG_FIELD(ObjectMeta, uid, .name = "uid", .number = 5),
};
constinit const Type ObjectMeta::skeg_type = table<ObjectMeta>(object_meta_fields);

constexpr Field list_meta_fields[] = {
    SKEG_FIELD(ListMeta, continue_, .name = "continue", .number = 3),
    SKEG_FIELD(ListMeta, remainingItemCount, .name = "remainingItemCount", .number = 4),
    SKEG_FIELD(ListMeta, resourceVersion, .name = "resourceVersion", .number = 2),
    SKEG_FIELD(ListMeta, selfLink, .name = "selfLink", .number = 1),
};
constinit const Type ListMeta::skeg_type = table<ListMeta>(list_meta_fields);

constexpr Field label_selector_requirement_fields[] = {
    SKEG_FIELD(LabelSelectorRequirement, key, .name = "key", .number = 1, .required = true),
    SKEG_FIELD(LabelSelectorRequirement, operator_, .name = "operator", .number = 2, .required = true),
    SKEG_FIELD(LabelSelectorRequirement, values, .name = "values", .number = 3),
};
constinit const Type LabelSelectorRequirement::skeg_type =
    table<LabelSelectorRequirement>(label_selector_requirement_fields);

constexpr Field label_selector_fields[] = {
    SKEG_FIELD(LabelSelector, matchExpressions, .name = "matchExpressions", .number = 2),
    SKEG_FIELD(LabelSelector, matchLabels, .name = "matchLabels", .number = 1),
};
constinit const Type LabelSelector::skeg_type = table<LabelSelector>(label_selector_fields);

constexpr Field status_cause_fields[] = {
    SKEG_FIELD(StatusCause, field, .name = "field", .number = 3),
    SKEG_FIELD(StatusCause, message, .name = "message", .number = 2),
    SKEG_FIELD(StatusCause, reason, .name = "reason", .number = 1),
};
constinit const Type StatusCause::skeg_type = table<StatusCause>(status_cause_fields);

constexpr Field status_details_fields[] = {
    SKEG_FIELD(StatusDetails, name, .name = "name", .number = 1),
    SKEG_FIELD(StatusDetails, causes, .name = "causes", .number = 4),
    SKEG_FIELD(StatusDetails, group, .name = "group", .number = 2),
    SKEG_FIELD(StatusDetails, kind, .name = "kind", .number = 3),
    SKEG_FIELD(StatusDetails, retryAfterSeconds, .name = "retryAfterSeconds", .number = 5, .zero_is_unset = true),
    SKEG_FIELD(StatusDetails, uid, .name = "uid", .number = 6),
};
constinit const Type StatusDetails::skeg_type = table<StatusDetails>(status_details_fields);

constexpr Field status_fields[] = {
    SKEG_FIELD(Status, metadata, .name = "metadata", .number = 1),
    SKEG_FIELD(Status, code, .name = "code", .number = 6, .zero_is_unset = true),
    SKEG_FIELD(Status, details, .name = "details", .number = 5),
    SKEG_FIELD(Status, message, .name = "message", .number = 3),
    SKEG_FIELD(Status, reason, .name = "reason", .number = 4),
    SKEG_FIELD(Status, status, .name = "status", .number = 2),
};
constinit const Type Status::skeg_type = table<Status>(status_fields, {.id = {.version = "v1", .kind = "Status"}});

constexpr Field condition_fields[] = {
    SKEG_FIELD(Condition, lastTransitionTime, .name = "lastTransitionTime", .number = 4),
    SKEG_FIELD(Condition, message, .name = "message", .number = 6),
    SKEG_FIELD(Condition, observedGeneration, .name = "observedGeneration", .number = 3, .zero_is_unset = true),
    SKEG_FIELD(Condition, reason, .name = "reason", .number = 5),
    SKEG_FIELD(Condition, status, .name = "status", .number = 2, .required = true),
    SKEG_FIELD(Condition, type, .name = "type", .number = 1, .required = true),
};
constinit const Type Condition::skeg_type = table<Condition>(condition_fields);

// The codecs keep every other field in `Object::fields`.
constexpr Field object_fields[] = {
    SKEG_FIELD(Object, apiVersion, .name = "apiVersion"),
    SKEG_FIELD(Object, kind, .name = "kind"),
    SKEG_FIELD(Object, metadata, .name = "metadata", .number = 1),
};
constinit const Type Object::skeg_type = table<Object>(object_fields);

}  // namespace skeg
