//! The provider's own block as a configuration shows it: nothing is required, and what may be a
//! secret is one.

use crate::diagnostics::{Report, Spanned};
use crate::glue::descriptor::{Layer, Leaf, Presence, Scope};
use crate::guess::local_files::looks_like_file;
use crate::guess::secrets::{Suspect, looks_like_credential};
use crate::load::Provider;
use crate::load::provider::ControllerSettings;
use crate::load::terraform::Attribute;
use crate::text::is_within;

/// Arguments that undo what keeps a tenant's process from the pod's identity.
const NOT_FOR_TENANTS: [(&str, &str); 4] = [
    ("ec2_metadata_service_endpoint", "take the node's identity"),
    ("exec", "run any command in the pod"),
    ("msi_endpoint", "take the node's identity"),
    ("oidc_request_url", "take the node's identity"),
];

/// `None` if the snapshot lacks the block.
pub fn of(provider: &Provider, report: &mut Report) -> Option<Vec<Attribute>> {
    let block = provider.schema.as_ref()?.configuration.as_ref()?;
    let mut arguments = block.attributes.clone();
    for (path, is_sensitive) in stated(provider) {
        match find_mut(&mut arguments, path) {
            None if *is_sensitive && is_removed(provider, path) => {}
            None => unknown(path, &block.attributes, report),
            Some(argument) if argument.sensitive && !is_sensitive => {
                report
                    .error(
                        &path.span,
                        format!("the provider marks `{path}` as sensitive"),
                    )
                    .help("remove this line: a secret cannot be put in clear text");
            }
            Some(_) => {}
        }
    }
    let singletons = provider.file.controller().map(|it| &it.singleton.0);
    for (path, is_singleton) in singletons.into_iter().flatten() {
        match find_mut(&mut arguments, path) {
            None => unknown(path, &block.attributes, report),
            Some(argument) if is_list_of_objects(argument) => {
                argument.max_items = (*is_singleton).into()
            }
            Some(_) => {
                report
                    .error(
                        &path.span,
                        format!("`{path}` is not a list or set of objects"),
                    )
                    .help("remove this line");
            }
        }
    }
    for (path, _) in removed(provider, Scope::Cluster) {
        if let Some((parent, _)) = path.rsplit_once('.')
            && find_mut(&mut arguments, parent).is_none()
        {
            unknown(
                &Spanned::new(parent.into(), &path.span),
                &block.attributes,
                report,
            );
        }
    }
    mark_secrets(&mut arguments, "", provider);
    for argument in &mut arguments {
        // It may come from `spec.credentials`, or from the environment.
        argument.presence = Presence::Optional;
        argument.min_items = 0;
    }
    Some(arguments)
}

/// The arguments that the provider dropped, and that the configuration of this scope still takes.
pub fn removed(provider: &Provider, scope: Scope) -> Vec<&(Spanned<String>, serde_json::Value)> {
    let Some(settings) = provider.file.controller() else {
        return Vec::new();
    };
    let is_for_tenants = |path: &str| {
        let mut listed = settings
            .tenant_arguments
            .iter()
            .flat_map(|names| names.iter());
        listed.any(|name| is_within(path, name))
    };
    let all = settings.removed.0.iter();
    all.filter(|(path, _)| scope == Scope::Cluster || is_for_tenants(path))
        .collect()
}

/// The paths that are stated to be secrets, within the arguments that the provider dropped.
pub fn removed_secrets(provider: &Provider, scope: Scope) -> Vec<&Spanned<String>> {
    let kept = removed(provider, scope);
    let is_kept = |path: &str| kept.iter().any(|(own, _)| is_within(path, own));
    let secrets = stated(provider).iter();
    let secrets = secrets.filter(|(path, is_sensitive)| *is_sensitive && is_kept(path));
    secrets.map(|(path, _)| path).collect()
}

fn is_removed(provider: &Provider, path: &str) -> bool {
    let secrets = removed_secrets(provider, Scope::Cluster);
    secrets.iter().any(|own| own.value == path)
}

fn is_list_of_objects(argument: &Attribute) -> bool {
    argument.leaf.is_object() && matches!(argument.layers[..], [Layer::List | Layer::Set])
}

fn stated(provider: &Provider) -> &[(Spanned<String>, bool)] {
    provider
        .file
        .controller()
        .map_or(&[], |settings| &settings.sensitive.0)
}

/// Whether the schema or `controller.sensitive` says that the argument at a path is a secret. Where
/// neither does, its name and description decide.
pub fn is_secret(argument: &Attribute, path: &str, provider: &Provider) -> bool {
    let suspect = Suspect {
        description: argument.description.as_deref(),
        is_map: argument.layers.last() == Some(&Layer::Map),
        ..Suspect::named(path)
    };
    let is_suspect =
        || matches!(argument.leaf, Leaf::String | Leaf::Dynamic) && looks_like_credential(&suspect);
    let statement = stated(provider).iter().find(|(own, _)| own.value == path);
    argument.sensitive || statement.map_or_else(is_suspect, |(_, is_sensitive)| *is_sensitive)
}

fn mark_secrets(level: &mut [Attribute], prefix: &str, provider: &Provider) {
    for argument in level {
        let path = format!("{prefix}{}", argument.name);
        argument.sensitive = is_secret(argument, &path, provider);
        mark_secrets(&mut argument.members, &format!("{path}."), provider);
    }
}

/// The arguments of a `ProviderConfig`, if there is to be one.
pub fn for_tenants(
    mut arguments: Vec<Attribute>,
    settings: &ControllerSettings,
    scope: Scope,
    report: &mut Report,
) -> Option<Vec<Attribute>> {
    let listed = settings.tenant_arguments.as_ref()?;
    if scope == Scope::Cluster {
        report
            .error(
                &listed.span,
                "`tenantArguments` has no effect, since the kinds are cluster-scoped",
            )
            .help("remove it, or set `scope: Namespaced`");
    }
    for name in listed.iter() {
        let argument = arguments.iter().find(|it| it.name == name.value);
        if let Some(danger) = danger_of(name, argument.map_or(&[], |it| &it.members)) {
            report
                .error(&name.span, format!("`{name}` would let a tenant {danger}"))
                .help("remove it; a ClusterProviderConfig can still set it");
            continue;
        }
        let is_removed = settings
            .removed
            .0
            .iter()
            .any(|(path, _)| path.value == name.value);
        if !is_removed && argument.is_none() {
            unknown(name, &arguments, report);
        }
        if argument.is_some_and(|it| looks_like_file(it, &arguments)) {
            report
                .error(
                    &name.span,
                    format!(
                        "`{name}` names a file on the provider's machine, so it is not for tenants"
                    ),
                )
                .help("remove it; list the argument that takes the content, if there is one");
        }
    }
    arguments.retain(|argument| listed.iter().any(|name| name.value == argument.name));
    arguments.iter_mut().for_each(drop_file_members);
    Some(arguments)
}

/// What an argument, or a member of it at any depth, would let a tenant do. Leaving the member out of
/// the CRD would not be enough, since `spec.credentials` can give the whole argument.
fn danger_of(name: &str, members: &[Attribute]) -> Option<&'static str> {
    match NOT_FOR_TENANTS.iter().find(|(own, _)| *own == name) {
        Some((_, danger)) => Some(danger),
        None => members
            .iter()
            .find_map(|it| danger_of(&it.name, &it.members)),
    }
}

fn drop_file_members(block: &mut Attribute) {
    let siblings = block.members.clone();
    block.members.retain(|it| !looks_like_file(it, &siblings));
    block.members.iter_mut().for_each(drop_file_members);
}

fn find_mut<'a>(level: &'a mut [Attribute], path: &str) -> Option<&'a mut Attribute> {
    let (name, rest) = path
        .split_once('.')
        .map_or((path, None), |(name, rest)| (name, Some(rest)));
    let found = level.iter_mut().find(|argument| argument.name == name)?;
    match rest {
        Some(rest) => find_mut(&mut found.members, rest),
        None => Some(found),
    }
}

fn unknown(name: &Spanned<String>, arguments: &[Attribute], report: &mut Report) {
    report
        .error(&name.span, format!("the provider has no argument `{name}`"))
        .help("use the name in the provider's own block, as Terraform writes it")
        .suggest(name, arguments.iter().map(|argument| &argument.name));
}
