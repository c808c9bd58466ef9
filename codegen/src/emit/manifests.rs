//! The values for the Cargo manifests and for the facade's README.

use serde::Serialize;

use super::emitter::Emitter;
use crate::names::Ident;

#[derive(Serialize)]
pub struct Package<'a> {
    name: String,
    version: &'a str,
    license: Option<&'a str>,
    /// The generator's version.
    generator: &'static str,
    support: String,
    derive: String,
    runtime: String,
    controller: String,
    tfplugin: String,
}

#[derive(Serialize)]
pub struct Facade<'a> {
    #[serde(flatten)]
    package: Package<'a>,
    services: Vec<ServiceRow>,
}

#[derive(Serialize)]
struct ServiceRow {
    name: String,
    path: String,
    module: String,
}

pub fn package<'a>(emitter: &'a Emitter, name: String) -> Package<'a> {
    Package {
        name,
        version: &emitter.api.version,
        license: emitter.api.license.as_deref(),
        generator: crate::tree::GENERATOR_VERSION,
        support: emitter.api.support_package(),
        derive: emitter.api.derive_package(),
        runtime: emitter.api.part_package("runtime"),
        controller: emitter.api.part_package("controller"),
        tfplugin: emitter.api.part_package("tfplugin"),
    }
}

pub fn facade<'a>(emitter: &'a Emitter) -> Facade<'a> {
    let services = emitter.api.services.iter().map(|service| ServiceRow {
        name: service.id.package(),
        path: format!("{}/{}", crate::tree::SERVICES, service.id.package()),
        module: format!(
            "{}::{}",
            Ident::module(&service.id.provider),
            Ident::module(&service.id.name)
        ),
    });
    Facade {
        package: package(emitter, emitter.api.package.clone()),
        services: services.collect(),
    }
}
