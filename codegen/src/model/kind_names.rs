//! The names under which a kind is served.

use crate::names::Ident;

#[derive(Clone, Debug)]
pub struct KindNames {
    pub group: String,
    pub kind: String,
    pub list_kind: String,
    pub plural: String,
    pub singular: String,
    pub short_names: Vec<String>,
}

impl KindNames {
    pub fn crd_name(&self) -> String {
        format!("{}.{}", self.plural, self.group)
    }

    /// The name, without extension, of the kind's CRD, descriptor, page and example.
    pub fn file_stem(&self) -> String {
        format!("{}_{}", self.group, self.plural)
    }

    pub fn rust_type(&self) -> Ident {
        Ident::kind(&self.kind)
    }

    pub fn rust_module(&self) -> Ident {
        Ident::module(&self.kind)
    }
}
