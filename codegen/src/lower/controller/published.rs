//! Configuration kinds whose CRDs are in the folder, and how they give the provider's arguments.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::diagnostics::{Report, Span};
use crate::glue::descriptor::{Argument, Origin, Published, Scope};
use crate::load::Provider;
use crate::load::decode::Keyed;
use crate::load::mapping::Text;
use crate::load::provider::ControllerSettings;
use crate::load::published::{ArgumentOrigin, FlagDefaults, PublishedKinds, PublishedSettings};
use crate::load::terraform::Attribute;
use crate::lower::managed::plain_block;
use crate::model::controller::ConfigKind;
use crate::model::schema::{Keyword, Schema};
use crate::model::{Kind, KindNames};
use crate::text::{child_path, is_within};

const SOURCE: &str = "credentials.source";
/// What Crossplane's own sources read.
const SELECTORS: [&str; 4] = [
    SOURCE,
    "credentials.secretRef",
    "credentials.env",
    "credentials.fs",
];
const WITH_TEXT: [&str; 3] = ["Secret", "Environment", "Filesystem"];
/// The sources that give a tenant nothing of the pod's.
const FOR_TENANTS: [&str; 2] = ["Secret", "None"];

pub struct Site<'a> {
    provider: &'a Provider,
    settings: &'a PublishedSettings,
    arguments: &'a [Attribute],
    kinds: &'a [Kind],
}

impl<'a> Site<'a> {
    /// `None` if the provider's configuration kinds are generated.
    pub fn new(
        provider: &'a Provider,
        arguments: &'a [Attribute],
        kinds: &'a [Kind],
    ) -> Option<Self> {
        let settings = provider.file.controller()?.published.as_ref()?;
        Some(Self {
            provider,
            settings,
            arguments,
            kinds,
        })
    }

    /// The configuration kinds and the usage kind for objects of one scope.
    pub fn kinds_for(
        &self,
        scope: Scope,
        report: &mut Report,
    ) -> Option<(ConfigKind, Option<ConfigKind>, KindNames)> {
        let Some(named) = self.settings.kinds(scope) else {
            report
                .error(
                    &self.settings.span,
                    format!("`published` names no kinds for the scope `{scope:?}`"),
                )
                .help(format!(
                    "add `{scope:?}: {{configuration: CRD, usage: CRD}}`"
                ));
            return None;
        };
        let PublishedKinds {
            span: _,
            configuration,
            tenant_configuration,
            usage,
        } = named;
        if let (Some(tenant), Scope::Cluster) = (tenant_configuration, scope) {
            report.error(
                &tenant.span,
                "a cluster-scoped object cannot use a namespaced configuration",
            );
        }
        let tenant = tenant_configuration
            .as_ref()
            .and_then(|it| self.config(it, Scope::Namespaced, report));
        let (cluster, usage) = (
            self.config(configuration, Scope::Cluster, report),
            self.kind(usage, Some(scope), report),
        );
        Some((cluster?, tenant, usage?.names.clone()))
    }

    pub fn unreconciled(&self, report: &mut Report) -> Vec<String> {
        let kinds = self
            .settings
            .unreconciled
            .iter()
            .filter_map(|it| self.kind(it, None, report));
        kinds.map(|kind| kind.names.crd_name()).collect()
    }

    fn imported(&self) -> impl Iterator<Item = &Kind> {
        let is_own = |it: &&Kind| {
            it.service.provider == self.provider.file.name.value && it.terraform().is_none()
        };
        self.kinds.iter().filter(is_own)
    }

    fn kind(&self, name: &Text, scope: Option<Scope>, report: &mut Report) -> Option<&Kind> {
        let Some(kind) = self.imported().find(|it| it.names.crd_name() == name.value) else {
            report
                .error(&name.span, format!("the folder has no CRD named `{name}`"))
                .suggest(name, self.imported().map(|it| it.names.crd_name()));
            return None;
        };
        if let Some(scope) = scope.filter(|it| *it != kind.scope) {
            report.error(
                &name.span,
                format!("`{name}` must have the scope `{scope:?}`"),
            );
        }
        Some(kind)
    }

    fn config(&self, name: &Text, scope: Scope, report: &mut Report) -> Option<ConfigKind> {
        let kind = self.kind(name, Some(scope), report)?;
        let (_, mut descriptor) = plain_block(
            self.provider,
            name,
            self.arguments.into(),
            &[],
            &[],
            scope,
            report,
        );
        let mut sources = self.sources();
        let mut read: Vec<&str> = self
            .settings
            .ignored_fields
            .iter()
            .map(|it| it.as_str())
            .collect();
        read.extend(SELECTORS);
        read.extend(
            self.origins()
                .flat_map(|(_, it)| it.spec.iter().chain(&it.secret_ref))
                .map(|it| it.as_str()),
        );
        let mut unread = BTreeMap::new();
        if let Some(spec) = spec_of(kind) {
            find_unread(spec, "", &read, &mut unread);
        }
        if scope == Scope::Namespaced {
            sources.retain(|source, arguments| self.serves_tenants(source, arguments));
        }
        let ignored_flags = self
            .settings
            .ignored_flags
            .iter()
            .map(|it| it.value.clone());
        descriptor.published = Some(Box::new(Published {
            sources,
            unread,
            flag_defaults: self
                .settings
                .flag_defaults
                .as_ref()
                .map(|it| flag_defaults(it, report))
                .unwrap_or_default(),
            ignored_flags: ignored_flags.collect::<BTreeSet<_>>().into_iter().collect(),
        }));
        let names = kind.names.clone();
        Some(ConfigKind { names, descriptor })
    }

    fn serves_tenants(&self, source: &str, arguments: &[Argument]) -> bool {
        let reads_file = |it: &Argument| matches!(it.origin, Some(Origin::File(_)));
        match &self.settings.tenant_sources {
            Some(listed) => listed.iter().any(|it| it.value == source),
            None => FOR_TENANTS.contains(&source) && !arguments.iter().any(reads_file),
        }
    }

    fn origins(&self) -> impl Iterator<Item = &(Text, ArgumentOrigin)> {
        let of_sources = self
            .settings
            .credentials
            .iter()
            .flat_map(|it| &it.arguments.0);
        self.settings.arguments.0.iter().chain(of_sources)
    }

    fn sources(&self) -> BTreeMap<String, Vec<Argument>> {
        let lowered =
            |stated: &Keyed<ArgumentOrigin>| Vec::from_iter(stated.0.iter().map(argument));
        let mut sources = BTreeMap::new();
        for group in &self.settings.credentials {
            for source in &group.sources {
                let own = sources
                    .entry(source.value.clone())
                    .or_insert_with(|| lowered(&self.settings.arguments));
                own.extend(lowered(&group.arguments));
            }
        }
        sources
    }

    /// Reports each rule that can have no effect.
    pub fn check(&self, controller: &ControllerSettings, report: &mut Report) {
        let settings = self.settings;
        let idle = [
            controller.group.as_ref().map(|it| &it.span),
            controller.tenant_arguments.as_ref().map(|it| &it.span),
            controller.singleton.0.first().map(|(path, _)| &path.span),
            controller.removed.0.first().map(|(path, _)| &path.span),
        ];
        let scopes = self.provider.file.scopes();
        let unused = [Scope::Namespaced, Scope::Cluster]
            .into_iter()
            .filter(|it| !scopes.contains(it));
        let unused = unused.filter_map(|it| Some(&settings.kinds(it)?.span));
        for span in idle.into_iter().flatten().chain(unused) {
            report
                .error(
                    span,
                    "this has no effect on the published configuration kinds",
                )
                .help("remove it");
        }
        let named = scopes.iter().filter_map(|it| settings.kinds(*it));
        let named = named.flat_map(|it| {
            [&it.configuration]
                .into_iter()
                .chain(&it.tenant_configuration)
        });
        let configs = named.filter_map(|it| self.kind(it, None, &mut Report::default()));
        let specs: Vec<_> = configs.filter_map(spec_of).collect();
        let paths = self
            .origins()
            .flat_map(|(_, it)| it.spec.iter().chain(&it.secret_ref));
        for path in paths.chain(&settings.ignored_fields) {
            if !specs.is_empty() && !specs.iter().any(|spec| schema_at(spec, path).is_some()) {
                report.error(
                    &path.span,
                    format!("no configuration kind has the field `spec.{path}`"),
                );
            }
        }
        for (path, origin) in self.origins() {
            self.check_argument(path, report);
            check_origin(origin, report);
        }
        self.check_sources(&specs, report);
        for flag in settings
            .ignored_flags
            .iter()
            .filter(|it| !crate::names::is_label(it))
        {
            report
                .error(&flag.span, format!("`{flag}` is not the name of a flag"))
                .help("write it in lower case, without the dashes before it");
        }
    }

    fn check_argument(&self, path: &Text, report: &mut Report) {
        let mut level = self.arguments;
        for name in path.split('.') {
            let Some(found) = level.iter().find(|it| it.name == name) else {
                report
                    .error(&path.span, format!("the provider has no argument `{path}`"))
                    .suggest(name, level.iter().map(|it| &it.name));
                return;
            };
            level = &found.members;
        }
    }

    fn check_sources(&self, specs: &[&Schema], report: &mut Report) {
        let settings = self.settings;
        let admits = |spec: &&Schema, source: &str| match schema_at(spec, SOURCE)
            .map(|it| it.list_of(Keyword::Enum))
        {
            Some([]) => true,
            Some(listed) => listed.iter().any(|it| it == source),
            None => source == "None",
        };
        for group in &settings.credentials {
            let origins = group.arguments.0.iter().chain(&settings.arguments.0);
            let mut of_text =
                origins.filter(|(_, it)| (it.key.is_some() || it.whole) && it.secret_ref.is_none());
            let of_text = of_text.next().map(|(path, _)| path);
            for source in &group.sources {
                if !specs.is_empty() && !specs.iter().any(|spec| admits(spec, source)) {
                    report.error(
                        &source.span,
                        format!("no configuration kind admits the source `{source}`"),
                    );
                } else if let Some(path) = of_text.filter(|_| !WITH_TEXT.contains(&source.as_str()))
                {
                    report
                        .error(&source.span, format!("the source `{source}` has no text for `{path}` to come from"))
                        .help("give that argument a `secretRef`, or list it only under `Secret`, `Environment` and `Filesystem`");
                }
            }
        }
        let served = self.sources();
        let listed = settings.tenant_sources.iter().flat_map(|it| &it.value);
        for source in listed.filter(|it| !served.contains_key(it.as_str())) {
            report.error(
                &source.span,
                format!("`credentials` does not have the source `{source}`"),
            );
        }
    }
}

fn flag_defaults(stated: &FlagDefaults, report: &mut Report) -> BTreeMap<String, String> {
    let FlagDefaults {
        span: _,
        max_reconcile_rate,
        poll,
        sync,
    } = stated;
    let mut defaults = BTreeMap::new();
    if let Some(rate) = max_reconcile_rate {
        if rate.value == 0 {
            report.error(&rate.span, "the rate must be at least 1");
        }
        defaults.insert("max-reconcile-rate".into(), rate.to_string());
    }
    for (flag, period) in [("poll", poll), ("sync", sync)] {
        let Some(period) = period else { continue };
        if !is_period(period) {
            report
                .error(&period.span, format!("`{period}` is not a period"))
                .help("write a whole number below 1000 and `s`, `m` or `h`, such as `10m`");
        }
        defaults.insert(flag.into(), period.value.clone());
    }
    defaults
}

pub fn is_period(text: &str) -> bool {
    let number = text
        .strip_suffix(['s', 'm', 'h'])
        .filter(|it| !it.starts_with('+'));
    number.is_some_and(|it| matches!(it.parse::<u16>(), Ok(1..1000)))
}

fn check_origin(stated: &ArgumentOrigin, report: &mut Report) {
    let outside = [&stated.spec, &stated.file]
        .iter()
        .filter(|it| it.is_some())
        .count();
    let in_secret = usize::from(stated.whole)
        + [&stated.key, &stated.secret_key]
            .iter()
            .filter(|it| it.is_some())
            .count();
    let mut refuse = |span: &Span, message: &str| _ = report.error(span, message);
    match (outside, in_secret, &stated.secret_ref, &stated.default) {
        (0, 1, ..) | (1, 0, None, _) | (0, 0, None, Some(_)) => {}
        (_, 0, Some(reference), _) => refuse(
            &reference.span,
            "`secretRef` goes with `key`, `whole` or `secretKey`",
        ),
        _ => refuse(
            &stated.span,
            "an argument takes one of `spec`, `key`, `whole`, `secretKey` and `file`, or only a `default`",
        ),
    }
    if let Some(file) = stated.file.as_ref().filter(|it| !it.starts_with('/')) {
        refuse(&file.span, "a `file` is an absolute path in the pod");
    }
}

fn argument((path, stated): &(Text, ArgumentOrigin)) -> Argument {
    let ArgumentOrigin {
        span: _,
        spec,
        key,
        whole,
        secret_key,
        file,
        secret_ref,
        default,
    } = stated;
    let text = |it: &Option<Text>| it.as_deref().cloned();
    let origins = [
        text(spec).map(Origin::Spec),
        text(key).map(Origin::Key),
        whole.then_some(Origin::Whole),
        text(secret_key).map(Origin::SecretKey),
        text(file).map(Origin::File),
    ];
    Argument {
        path: path.value.clone(),
        origin: origins.into_iter().flatten().next(),
        secret_ref: text(secret_ref),
        default: default.clone(),
    }
}

fn spec_of(kind: &Kind) -> Option<&Schema> {
    let stored = kind.crd.spec.versions.iter().find(|it| it.storage)?;
    stored.schema.property("spec")
}

fn schema_at<'s>(spec: &'s Schema, path: &str) -> Option<&'s Schema> {
    path.split('.')
        .try_fold(spec, |level, name| level.element().property(name))
}

/// The outermost fields that none of the paths in `read` reaches into.
fn find_unread(object: &Schema, prefix: &str, read: &[&str], unread: &mut BTreeMap<String, Value>) {
    for property in object.element().properties() {
        let path = child_path(prefix, &property.name);
        if read.contains(&path.as_str()) {
            continue;
        }
        if read.iter().any(|it| is_within(it, &path)) {
            find_unread(&property.schema, &path, read, unread);
        } else {
            unread.insert(path, property.schema.get(Keyword::Default).clone());
        }
    }
}
