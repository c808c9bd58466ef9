//! Names that must be unique, in a cluster or in the generated tree. Both sources are reported.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use super::groups::{check_group, check_label};
use crate::diagnostics::{Report, Span};
use crate::load::Provider;
use crate::model::Api;
use crate::names::Ident;

/// Most file systems allow 255 bytes.
const MAX_FILE_STEM: usize = 240;

/// Who first took each name.
pub struct Claims<'a, K>(HashMap<K, &'a Span>);

impl<'a, K: Eq + Hash> Claims<'a, K> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    /// The earlier claim, if there is one.
    pub fn claim(&mut self, key: K, span: &'a Span) -> Option<&'a Span> {
        match self.0.entry(key) {
            Entry::Occupied(first) => Some(first.get()),
            Entry::Vacant(slot) => {
                slot.insert(span);
                None
            }
        }
    }
}

pub fn check_providers(providers: &[Provider], report: &mut Report) {
    let mut modules = Claims::new();
    for file in providers.iter().map(|provider| &provider.file) {
        let name = &file.name;
        if check_label(name, "provider name", &name.span, report)
            && let Some(first) = modules.claim(Ident::module(name), &name.span)
        {
            report
                .error(&name.span, format!("two providers are named `{name}`"))
                .also(first, "the other one");
        }
        if let Some(domain) = &file.domain {
            check_group(domain, &domain.span, report);
        }
    }
}

pub fn check_api(api: &Api, report: &mut Report) {
    let (mut packages, mut service_modules) = (Claims::new(), Claims::new());
    let (mut kinds, mut resources, mut kind_modules) =
        (Claims::new(), Claims::new(), Claims::new());
    let reserved = [
        api.package.clone(),
        api.support_package(),
        api.derive_package(),
    ]
    .into_iter()
    .chain(["controller", "provider", "runtime", "tfplugin"].map(|part| api.part_package(part)))
    .map(|name| name.replace('_', "-"))
    .collect::<Vec<_>>();
    for service in &api.services {
        let (id, Some(span)) = (&service.id, service.kinds.first().map(|kind| &kind.span)) else {
            continue;
        };
        let package = id.package();
        let taken = packages
            .claim(package.clone(), span)
            .or(service_modules.claim((&id.provider, Ident::module(&id.name)), span));
        if taken.is_some() || reserved.contains(&package) || super::package::is_reserved(&package) {
            let error = report
                .error(span, format!("the crate name `{package}` is taken"))
                .help("rename the service or the provider");
            if let Some(first) = taken {
                error.also(first, "by this kind's service");
            }
        }
        for kind in &service.kinds {
            let (names, span) = (&kind.names, &kind.span);
            let mut own: Vec<_> = [&names.plural, &names.singular]
                .into_iter()
                .chain(&names.short_names)
                .collect();
            own.sort();
            own.dedup();
            // Every name is claimed, and the first that was taken is reported.
            let mut taken = None;
            for name in [&names.kind, &names.list_kind] {
                taken = taken.or(Some(name).zip(kinds.claim((&names.group, name), span)));
            }
            for name in own {
                taken = taken.or(Some(name).zip(resources.claim((&names.group, name), span)));
            }
            for version in &kind.versions {
                let module = (id, Ident::module(&version.name), names.rust_module());
                taken = taken.or(Some(&names.kind).zip(kind_modules.claim(module, span)));
            }
            if let Some((name, first)) = taken {
                report
                    .error(
                        span,
                        format!(
                            "the name `{name}` of the kind {} is already taken",
                            names.kind
                        ),
                    )
                    .also(
                        first,
                        "by this kind, its list kind, its plural or a short name",
                    )
                    .help("give one of them another `kind` or `plural`");
            }
            if names.file_stem().len() > MAX_FILE_STEM {
                report
                    .error(
                        span,
                        format!("the CRD's name is over {MAX_FILE_STEM} characters"),
                    )
                    .help("shorten the group");
            }
        }
    }
}
