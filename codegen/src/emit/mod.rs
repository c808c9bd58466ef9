//! The third stage: the model becomes files in memory. Nothing is decided here.

mod controller;
mod descriptor;
mod emitted;
mod emitter;
mod header;
mod layout;
mod manifests;
mod pages;
mod runtime;
mod rust;
mod templates;

use rayon::prelude::*;

use crate::model::{Api, Apply, Kind, Service};
use crate::tree::File;
use emitted::Emitted;
use emitter::Emitter;
use header::FileHeader;
pub use templates::Templates;

/// All files of the output, sorted by path, and then the index. `on_kind` is called as each kind is done.
pub fn files(api: &Api, templates: &Templates, on_kind: impl Fn() + Sync) -> Emitted<Vec<File>> {
    let emitter = Emitter::new(api, templates)?;
    let kinds: Vec<_> = api.kinds().collect();
    let of_kinds = kinds
        .into_par_iter()
        .with_max_len(1)
        .map(|kind| emitter.kind(kind).inspect(|_| on_kind()));
    let of_services = api
        .services
        .par_iter()
        .map(|service| emitter.service(service));
    let of_controller = api.controller.par_iter();
    let of_controller = of_controller.map(|controller| controller::files(&emitter, controller));
    let parts: Vec<Emitted<Vec<File>>> = of_controller.chain(of_kinds).chain(of_services).collect();
    let mut files = emitter.facade()?;
    for part in parts {
        files.extend(part?);
    }
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    files.push(crate::tree::index(&files));
    Ok(files)
}

/// The CRDs and descriptors alone, which are all that says what the API is.
pub fn definitions(api: &Api, templates: &Templates) -> Emitted<Vec<File>> {
    let emitter = Emitter::new(api, templates)?;
    let kinds: Vec<_> = api.kinds().collect();
    let parts = kinds.into_par_iter().map(|kind| emitter.definition(kind));
    Ok(parts
        .collect::<Emitted<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}

impl<'a> Emitter<'a> {
    fn new(api: &'a Api, templates: &'a Templates) -> Emitted<Self> {
        Ok(Self {
            api,
            templates,
            header: FileHeader::new(templates)?,
        })
    }

    fn definition(&self, kind: &Kind) -> Emitted<Vec<File>> {
        let mut crd = self.header.start(layout::crd(kind));
        if kind.apply == Apply::ServerSide {
            crd.text.push_str(
                "# Too large for a client-side apply: use `kubectl apply --server-side`.\n",
            );
        }
        crate::text::yaml::write(&mut crd.text, &kind.crd)?;
        let mut files = vec![crd];
        if let Some(terraform) = kind.terraform() {
            files.push(descriptor::file(
                layout::descriptor(kind),
                &terraform.descriptor,
            )?);
        }
        Ok(files)
    }

    fn kind(&self, kind: &Kind) -> Emitted<Vec<File>> {
        let mut files = self.definition(kind)?;
        for version in &kind.versions {
            files.push(self.header.file(
                layout::module(kind, version),
                &rust::kind_module(kind, version)?,
            ));
        }
        for version in kind.versions.iter().filter(|own| kind.is_frozen(own)) {
            let page = pages::kind(self.api, kind, version);
            files.push(self.rendered(layout::frozen_page(kind, version), "kind.md", &page)?);
        }
        if let Some(version) = kind.versions.first() {
            files.push(self.rendered(
                layout::example(kind),
                "example.yaml",
                &pages::example(kind)?,
            )?);
            files.push(self.rendered(
                layout::page(kind),
                "kind.md",
                &pages::kind(self.api, kind, version),
            )?);
        }
        Ok(files)
    }

    fn service(&self, service: &Service) -> Emitted<Vec<File>> {
        let path = |file| layout::in_service(&service.id, file);
        Ok(vec![
            self.rendered(
                path("Cargo.toml"),
                "service.toml",
                &manifests::package(self, service.id.package()),
            )?,
            self.rendered(path("README.md"), "service.md", &pages::service(service))?,
            self.header
                .file(path("src/lib.rs"), &rust::service_root(service)?),
        ])
    }

    fn facade(&self) -> Emitted<Vec<File>> {
        let facade = manifests::facade(self);
        let mut files = vec![
            self.rendered("Cargo.toml".into(), "facade.toml", &facade)?,
            self.rendered("README.md".into(), "facade.md", &facade)?,
            self.rendered(".cargo/config.toml".into(), "cargo-config.toml", &())?,
            self.rendered(".gitattributes".into(), "gitattributes", &())?,
            self.header
                .file("src/lib.rs".into(), &rust::facade_root(self.api)?),
            self.rendered(
                "support/Cargo.toml".into(),
                "support.toml",
                &manifests::package(self, self.api.support_package()),
            )?,
            self.rendered(
                "support/derive/Cargo.toml".into(),
                "derive.toml",
                &manifests::package(self, self.api.derive_package()),
            )?,
        ];
        for sources in [&runtime::SUPPORT, &runtime::DERIVE] {
            for (path, text) in sources.files() {
                files.push(self.header.file(path, text));
            }
        }
        Ok(files)
    }

    fn rendered(
        &self,
        path: String,
        template: &str,
        data: &impl serde::Serialize,
    ) -> Emitted<File> {
        Ok(self
            .header
            .file(path, &self.templates.render(template, data)?))
    }
}
