//! Where each file goes. In a service, `crds/` sorts first, so a reviewer sees it first.

use crate::model::{Kind, KindNames, ServiceId, Version};
use crate::names::Ident;
use crate::tree::{CONFIGURATIONS, CRDS, DESCRIPTORS, DOCS, EXAMPLES, SERVICES};

pub fn in_service(service: &ServiceId, file: &str) -> String {
    format!("{SERVICES}/{}/{file}", service.package())
}

/// A kind's file, relative to its service.
pub fn local(kind: &Kind, folder: &str, extension: &str) -> String {
    format!("{folder}/{}.{extension}", kind.names.file_stem())
}

pub fn crd(kind: &Kind) -> String {
    in_service(&kind.service, &local(kind, CRDS, "yaml"))
}

pub fn descriptor(kind: &Kind) -> String {
    in_service(&kind.service, &local(kind, DESCRIPTORS, "json"))
}

/// The descriptor of a provider configuration, which only the runtime reads.
pub fn config_descriptor(names: &KindNames) -> String {
    format!("{CONFIGURATIONS}/{}.json", names.file_stem())
}

pub fn page(kind: &Kind) -> String {
    in_service(&kind.service, &local(kind, DOCS, "md"))
}

/// A frozen version's page, relative to the other pages.
pub fn frozen_page_name(kind: &Kind, version: &Version) -> String {
    format!("{}.{}.md", kind.names.file_stem(), version.name)
}

pub fn frozen_page(kind: &Kind, version: &Version) -> String {
    let name = frozen_page_name(kind, version);
    in_service(&kind.service, &format!("{DOCS}/{name}"))
}

pub fn example(kind: &Kind) -> String {
    in_service(&kind.service, &local(kind, EXAMPLES, "yaml"))
}

pub fn module(kind: &Kind, version: &Version) -> String {
    in_service(
        &kind.service,
        &format!(
            "src/{}/{}.rs",
            Ident::module(&version.name).bare(),
            kind.names.rust_module().bare()
        ),
    )
}
