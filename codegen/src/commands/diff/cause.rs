//! The sorts into which edits are counted.

use crate::string_enum::string_enum;

string_enum!(
    /// The sort of an edit, for totals and for tools.
    Cause {
        KindRemoved = "kind-removed",
        KindAdded = "kind-added",
        VersionRemoved = "version-removed",
        VersionAdded = "version-added",
        FieldRemoved = "field-removed",
        FieldAdded = "field-added",
        FieldRenamed = "field-renamed",
        FieldNotStored = "field-not-stored",
        TypeChanged = "type-changed",
        NewlyRequired = "newly-required",
        NoLongerRequired = "no-longer-required",
        Narrowed = "narrowed",
        Widened = "widened",
        RuleAdded = "rule-added",
        RuleRemoved = "rule-removed",
        DefaultChanged = "default-changed",
        ListTypeChanged = "list-type-changed",
        BecameSecret = "became-secret",
        NoLongerSecret = "no-longer-secret",
        ConnectionKeyRemoved = "connection-key-removed",
        ConnectionKeyAdded = "connection-key-added",
        NamesChanged = "names-changed",
        SettingChanged = "setting-changed",
        IdChanged = "id-changed",
        ReferenceAdded = "reference-added",
        ReferenceRemoved = "reference-removed",
        ReferenceChanged = "reference-changed",
        TerraformTypeChanged = "terraform-type-changed",
        SourceChanged = "source-changed",
        Moved = "moved",
        Reworded = "reworded",
    }
);
