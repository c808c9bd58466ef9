//! Config Connector's ServiceMapping, with the few keys that we add.

use serde_json::Value;

use super::decode::{Keyed, decoded_enum, record};
use super::overrides::FieldOverride;
use crate::diagnostics::Spanned;
use crate::glue::descriptor::{ConnectionKeys, Locality, Lookup, Scope, Strings};
use crate::glue::template::Template;

pub const KIND: &str = "ServiceMapping";

pub type Text = Spanned<String>;
pub type TemplateKey = Option<Spanned<Template>>;

record! {
    pub struct ServiceMapping {
        /// `core.cnrm.cloud.google.com/v1alpha1`
        "apiVersion" => api_version: Option<String>,
        /// `ServiceMapping`
        "kind" => kind: String,
        /// Names the API group.
        "metadata" => metadata: Metadata,
        /// The service and its resources.
        "spec" => spec: MappingSpec,
    }
}

impl ServiceMapping {
    /// Every Terraform type that the mapping names.
    pub fn terraform_types(&self) -> impl Iterator<Item = &str> {
        self.spec.resources.iter().flat_map(|resource| {
            let iam = resource
                .iam_config
                .iter()
                .flat_map(IamConfig::kinds)
                .map(|(_, name)| name);
            std::iter::once(&resource.name)
                .chain(iam)
                .map(|name| name.as_str())
        })
    }
}

record! {
    pub struct Metadata {
        /// The API group.
        "name" => name: Text,
        /// Not used.
        "namespace" => namespace: Option<String>,
        /// Not used.
        "labels" => labels: Option<Value>,
        /// Not used.
        "annotations" => annotations: Option<Value>,
        /// Not used; a cluster adds it.
        "creationTimestamp" => creation_timestamp: Option<Value>,
        /// Not used; a cluster adds it.
        "generation" => generation: Option<Value>,
        /// Not used; a cluster adds it.
        "managedFields" => managed_fields: Option<Value>,
        /// Not used; a cluster adds it.
        "resourceVersion" => resource_version: Option<Value>,
        /// Not used; a cluster adds it.
        "uid" => uid: Option<Value>,
    }
}

record! {
    pub struct MappingSpec {
        /// The service's name. Lower-cased, it names the crate, the feature and the module.
        "name" => name: Text,
        /// The API version of the kinds.
        "version" => version: Text,
        /// The API host, for a controller to read.
        "serviceHostName" => service_host_name: Option<String>,
        /// One entry per Terraform resource type.
        "resources" => resources: Vec<Resource>,
    }
}

record! {
    pub struct Resource {
        /// The Terraform resource type.
        "name" => name: Text,
        /// The kind. Entries that share one are merged by `locationality`.
        "kind" => kind: Text,
        /// Overrides the service's version.
        "version" => version: Option<Text>,
        /// With `scopes`, the version of the cluster-scoped kind, if that is another.
        "clusterVersion" => cluster_version: Option<Text>,
        /// With `scopes`, the one scope that has this kind.
        "scope" => scope: Option<Spanned<Scope>>,
        /// The name in URLs, if not the English plural of the kind.
        "plural" => plural: Option<Text>,
        /// Short names for kubectl.
        "shortNames" => short_names: Vec<Text>,
        /// Categories beside `crossplane`, `managed` and the provider's name.
        "categories" => categories: Vec<Text>,
        /// More columns for `kubectl get`.
        "printerColumns" => printer_columns: Vec<PrinterColumn>,
        /// CEL rules, in which `self` is the object's `spec`.
        "validations" => validations: Vec<Validation>,
        /// Overrides by dotted Terraform path.
        "fields" => fields: Keyed<FieldOverride>,
        /// The Terraform import ID.
        "idTemplate" => id_template: TemplateKey,
        /// The ID is the state's `id`, so the provider's importer need not run.
        "skipImport" => skip_import: Option<bool>,
        /// `false` has the provider plan without validating first.
        "validate" => validate: Option<bool>,
        /// What `${…}` means in a string. The default is `literal`.
        "strings" => strings: Option<Strings>,
        /// How the connection Secret's keys for a list or map are spelled. The default is `escaped`.
        "connectionKeys" => connection_keys: Option<ConnectionKeys>,
        /// A Ref or a Selector may name another namespace.
        "crossNamespaceReferences" => cross_namespace_references: Option<bool>,
        /// How a resource that a create would take over is looked for.
        "lookup" => lookup: Option<Spanned<Lookup>>,
        /// A change that needs a new resource deletes the old one. Otherwise it is refused.
        "replace" => replace: bool,
        /// Further keys of the connection Secret, each with a template over the resource's fields.
        "connectionDetails" => connection_details: Keyed<Spanned<Template>>,
        /// The output that holds an ID that the server picks.
        "serverGeneratedIDField" => server_generated_id_field: Option<Text>,
        /// The field that the external name stands for.
        "resourceID" => resource_id: Option<ResourceId>,
        /// The fields that the object's metadata feeds.
        "metadataMapping" => metadata_mapping: Option<MetadataMapping>,
        /// The locations that this entry serves.
        "locationality" => locationality: Option<Spanned<Locality>>,
        /// The fields that other objects can supply.
        "resourceReferences" => resource_references: Vec<ResourceReference>,
        /// The fields that fall back to a project, folder or organization annotation.
        "containers" => containers: Vec<Container>,
        /// The references that name the resource's parent.
        "hierarchicalReferences" => hierarchical_references: Vec<HierarchicalReference>,
        /// The fields that are read from an annotation.
        "directives" => directives: Vec<Text>,
        /// The fields that the API leaves out.
        "ignoredFields" => ignored_fields: Vec<Text>,
        /// The inputs that the provider cannot read back.
        "mutableButUnreadableFields" => mutable_but_unreadable_fields: Vec<Text>,
        /// Checked to exist. Every field that is no secret is observed.
        "observedFields" => observed_fields: Vec<Text>,
        /// Checked to exist. Outputs are never in the spec.
        "ignoredOutputOnlySpecFields" => ignored_output_only_spec_fields: Vec<Text>,
        /// How long the provider may take for each operation.
        "timeouts" => timeouts: Option<Timeouts>,
        /// Adds IAM kinds for this kind.
        "iamConfig" => iam_config: Option<IamConfig>,
        /// How the resource is named as an IAM member, for a controller to read.
        "iamMemberReferenceConfig" => iam_member_reference_config: Option<FieldAndTemplate>,
        /// For a controller to read.
        "idTemplateCanBeUsedToMatchResourceName" => id_template_can_be_used_to_match_resource_name: bool,
        /// For a controller to read.
        "resourceAvailableInAssetInventory" => resource_available_in_asset_inventory: bool,
        /// A program wrote the entry.
        "autoGenerated" => auto_generated: bool,
        /// The mean time between two reconciles, for a controller to read. 0 turns them off.
        "reconciliationIntervalInSeconds" => reconciliation_interval_in_seconds: Option<u32>,
        /// The API has no working read. For a controller to read.
        "unreadable" => unreadable: bool,
        /// Also serve `v1alpha1`, with the same schema.
        "v1alpha1ToV1beta1" => v1alpha1_to_v1beta1: bool,
        /// The stored one of two served versions.
        "storageVersion" => storage_version: Option<Text>,
        /// The CRD is written by hand: generate nothing.
        "direct" => direct: bool,
    }
}

decoded_enum!(Locality { "global" => Global, "regional" => Regional, "zonal" => Zonal, });

record! {
    pub struct FieldAndTemplate {
        /// A dotted Terraform path.
        "targetField" => target_field: Text,
        /// Wraps `{{value}}`.
        "valueTemplate" => value_template: TemplateKey,
    }
}

record! {
    pub struct ResourceId {
        /// A dotted Terraform path.
        "targetField" => target_field: Text,
        /// Wraps `{{value}}`.
        "valueTemplate" => value_template: TemplateKey,
        /// The field stays in the spec as an optional input, and the external name is its value.
        "inSpec" => in_spec: bool,
    }
}

record! {
    pub struct Timeouts {
        /// A duration, such as `90s` or `1h30m`.
        "create" => create: Option<Text>,
        /// A duration.
        "read" => read: Option<Text>,
        /// A duration.
        "update" => update: Option<Text>,
        /// A duration.
        "delete" => delete: Option<Text>,
    }
}

record! {
    pub struct MetadataMapping {
        /// The field that the object's name feeds.
        "name" => name: Option<Text>,
        /// Wraps the name, which it reads as `{{value}}`.
        "nameValueTemplate" => name_value_template: TemplateKey,
        /// The field that the object's labels feed.
        "labels" => labels: Option<Text>,
    }
}

record! {
    /// A reference, or one member of a reference's `types`.
    pub struct ResourceReference {
        /// The field that receives the value. A member of `types` has none.
        "tfField" => tf_field: Option<Text>,
        /// Replaces the field's description.
        "description" => description: Option<Text>,
        /// Alternatives, of which an object uses one.
        "types" => types: Vec<Alternative>,
        /// The Ref's name. The default is the field's name with `Ref` or `Refs`.
        "key" => key: Option<Text>,
        /// The Selector's name. The default follows from the Ref's.
        "selectorKey" => selector_key: Option<Text>,
        /// The referenced kind.
        "gvk" => gvk: Option<GvkKey>,
        /// The field to read. The default is the target's external name.
        "targetField" => target_field: Option<Text>,
        /// Cuts `{{value}}` out of what is read, before `valueTemplate` wraps it.
        "extract" => extract: TemplateKey,
        /// Keeps the Ref and the Selector, and makes resolving them an error.
        "unsupported" => unsupported: bool,
        /// Wraps `{{value}}`. Other placeholders read the referenced object.
        "valueTemplate" => value_template: TemplateKey,
        /// Deleting the target deletes this resource too.
        "parent" => parent: bool,
        /// Makes a member of `types` a literal of this type.
        "jsonSchemaType" => json_schema_type: Option<Spanned<LiteralType>>,
        /// Terraform does not manage the target.
        "dclBasedResource" => dcl_based_resource: bool,
    }
}

impl ResourceReference {
    /// A reference that fills a field from a kind, with every other key at its default.
    pub fn to(field: Text, gvk: GvkKey) -> Self {
        Self {
            span: gvk.span.clone(),
            tf_field: Some(field),
            description: None,
            types: Vec::new(),
            key: None,
            selector_key: None,
            gvk: Some(gvk),
            target_field: None,
            extract: None,
            unsupported: false,
            value_template: None,
            parent: false,
            json_schema_type: None,
            dcl_based_resource: false,
        }
    }
}

/// A member of `types`: a [`ResourceReference`] without `tfField` and `types` of its own.
#[derive(Clone, Debug)]
pub struct Alternative(pub ResourceReference);

impl super::decode::Decode for Alternative {
    fn decode(
        node: &super::document::Node,
        report: &mut crate::diagnostics::Report,
    ) -> Option<Self> {
        for (key, _) in ["tfField", "types"]
            .iter()
            .filter_map(|key| node.entry(key))
        {
            report.error(
                &key.span,
                format!("a member of `types` cannot have `{key}`"),
            );
        }
        ResourceReference::decode(node, report).map(Self)
    }

    /// The type refers to itself, so its schema must too.
    fn json_schema() -> Value {
        serde_json::json!({ "$ref": "#/properties/spec/properties/resources/items/properties/resourceReferences/items" })
    }
}

decoded_enum! {
    pub enum LiteralType {
        "string" => String,
        "number" => Number,
        "integer" => Integer,
        "boolean" => Boolean,
        "object" => Object,
    }
}

record! {
    pub struct GvkKey {
        /// The API group.
        "group" => group: Text,
        /// The API version.
        "version" => version: Text,
        /// The kind.
        "kind" => kind: Text,
    }
}

decoded_enum! {
    pub enum ParentType {
        "project" => Project,
        "folder" => Folder,
        "organization" => Organization,
        "billingAccount" => BillingAccount,
    }
}

record! {
    pub struct Container {
        /// Which annotation is read.
        "type" => parent_type: Spanned<ParentType>,
        /// The field that falls back to it.
        "tfField" => tf_field: Text,
        /// Wraps the annotation, which it reads as `{{value}}`.
        "valueTemplate" => value_template: TemplateKey,
    }
}

record! {
    pub struct HierarchicalReference {
        /// What the parent is.
        "type" => parent_type: Spanned<ParentType>,
        /// The `key` of a top-level reference.
        "key" => key: Text,
    }
}

record! {
    pub struct IamConfig {
        /// The Terraform type of the kind's `IAMPolicy`.
        "policyName" => policy_name: Option<Text>,
        /// The Terraform type of the kind's `IAMMember`.
        "policyMemberName" => policy_member_name: Option<Text>,
        /// The Terraform type of the kind's `IAMAuditConfig`.
        "auditConfigName" => audit_config_name: Option<Text>,
        /// The field of those types that names the resource.
        "referenceField" => reference_field: IamReferenceField,
        /// Bindings may have a `condition`.
        "supportsConditions" => supports_conditions: bool,
    }
}

/// The three Terraform types that set a resource's IAM policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IamResource {
    Policy,
    Member,
    AuditConfig,
}

impl IamResource {
    /// What follows the target's kind in the IAM kind's name.
    pub fn kind_suffix(self) -> &'static str {
        match self {
            Self::Policy => "IAMPolicy",
            Self::Member => "IAMMember",
            Self::AuditConfig => "IAMAuditConfig",
        }
    }
}

impl IamConfig {
    /// Each IAM kind, with its Terraform type.
    pub fn kinds(&self) -> impl Iterator<Item = (IamResource, &Text)> {
        let kinds = [
            (IamResource::Policy, &self.policy_name),
            (IamResource::Member, &self.policy_member_name),
            (IamResource::AuditConfig, &self.audit_config_name),
        ];
        kinds
            .into_iter()
            .filter_map(|(resource, name)| Some((resource, name.as_ref()?)))
    }
}

record! {
    pub struct IamReferenceField {
        /// The field's Terraform name.
        "name" => name: Text,
        /// `id` for the import ID, `name` for its last segment.
        "type" => form: IamReferenceForm,
    }
}

decoded_enum! {
    pub enum IamReferenceForm {
        "id" => Id,
        "name" => Name,
    }
}

record! {
    pub struct PrinterColumn {
        /// The heading.
        "name" => name: String,
        /// The cell's type.
        "type" => column_type: ColumnType,
        /// Where the value is, such as `.status.atProvider.arn`.
        "jsonPath" => json_path: Text,
        /// What the column shows.
        "description" => description: Option<String>,
        /// How the value is shown.
        "format" => format: Option<ColumnFormat>,
        /// Above 0, the column only shows with `-o wide`.
        "priority" => priority: Option<u32>,
    }
}

decoded_enum! {
    pub enum ColumnType {
        "string" => String,
        "integer" => Integer,
        "number" => Number,
        "boolean" => Boolean,
        "date" => Date,
    }
}

decoded_enum! {
    pub enum ColumnFormat {
        "int32" => Int32,
        "int64" => Int64,
        "float" => Float,
        "double" => Double,
        "byte" => Byte,
        "date" => Date,
        "date-time" => DateTime,
        "password" => Password,
    }
}

record! {
    pub struct Validation {
        /// A CEL expression that must be true.
        "rule" => rule: Text,
        /// One line that says what is wrong.
        "message" => message: Option<Text>,
        /// A CEL expression that gives the message.
        "messageExpression" => message_expression: Option<String>,
        /// The cause, for clients.
        "reason" => reason: Option<Reason>,
        /// The field to blame, relative to `spec`.
        "fieldPath" => field_path: Option<String>,
        /// Run the rule on creation too, with `oldSelf` as an optional.
        "optionalOldSelf" => optional_old_self: Option<bool>,
    }
}

decoded_enum! {
    pub enum Reason {
        "FieldValueInvalid" => Invalid,
        "FieldValueForbidden" => Forbidden,
        "FieldValueRequired" => Required,
        "FieldValueDuplicate" => Duplicate,
    }
}
