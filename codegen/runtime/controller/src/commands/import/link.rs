//! Turning values into references, where they are another imported resource's.

use std::collections::HashMap;

use serde_json::{Value as Json, json};
use support::Scope;
use support::glue::descriptor::{
    Field, FieldReference, Layer, Naming, Presence, ReferenceTarget, SecretForm,
};
use support::glue::pointer_token;

use super::draft::Draft;
use crate::backend::LOCATORS;
use crate::cluster::remove;
use crate::commands::cycles::closing_edges;
use crate::values::unquoted;

const FOR_PROVIDER: &str = "/spec/forProvider";
const INIT_PROVIDER: &str = "/spec/initProvider";

/// A field in one manifest.
struct Site {
    field: &'static Field,
    /// The JSON pointer of the object that holds it.
    holder: String,
}

enum Link {
    /// One for each value of the field.
    Refs(Vec<(&'static ReferenceTarget, usize)>),
    /// A secret output of that resource.
    Secret(usize, &'static Field),
    /// The field has IDs that the service assigned to resources on which this one does not depend. So
    /// the service filled it in, and Terraform was probably told to ignore it.
    Unwritten,
}

/// The resources that one reference can lead to, by the value that each would give.
#[derive(Default)]
struct Offers {
    /// The locators that the referring kind has too.
    shared: Vec<&'static str>,
    anywhere: HashMap<String, Vec<usize>>,
    /// With the configuration and those locators.
    nearby: HashMap<String, Vec<usize>>,
}

struct Linker<'a> {
    drafts: &'a [Draft],
    /// By the address of the reference in its descriptor.
    offers: HashMap<*const ReferenceTarget, Offers>,
    secret_outputs: HashMap<&'a str, Vec<(usize, &'static Field)>>,
}

/// `namespace` is where a cluster-scoped object publishes its secrets.
pub fn link(drafts: &mut [Draft], namespace: &str) {
    let mut linker = Linker::new(drafts);
    let links = Vec::from_iter((0..drafts.len()).map(|from| linker.links_of(from)));
    let targets = links
        .iter()
        .map(|own| own.iter().flat_map(|(_, link)| link.targets()).collect());
    let closing = closing_edges(&Vec::from_iter(targets));
    for (from, own) in links.into_iter().enumerate() {
        for (site, link) in own {
            match link {
                _ if link
                    .targets()
                    .iter()
                    .any(|to| closing.contains(&(from, *to))) => {}
                Link::Refs(refs) => write_refs(drafts, from, &site, &refs),
                Link::Secret(to, output) => {
                    write_secret_ref(drafts, (from, to), &site, output, namespace)
                }
                Link::Unwritten => leave_to_the_service(&mut drafts[from].manifest, site.field),
            }
        }
    }
}

impl Link {
    fn targets(&self) -> Vec<usize> {
        match self {
            Self::Refs(refs) => refs.iter().map(|(_, to)| *to).collect(),
            Self::Secret(to, _) => vec![*to],
            Self::Unwritten => Vec::new(),
        }
    }
}

impl<'a> Linker<'a> {
    fn new(drafts: &'a [Draft]) -> Self {
        let mut secret_outputs = HashMap::<_, Vec<_>>::new();
        for (index, draft) in drafts.iter().enumerate() {
            let fields = draft.entry.variant.fields.iter();
            for field in
                fields.filter(|it| it.secret.is_some() && it.presence == Presence::ReadOnly)
            {
                if let Some(text) = draft.values.expose()[&field.terraform_name].as_str() {
                    secret_outputs.entry(text).or_default().push((index, field));
                }
            }
        }
        Self {
            drafts,
            offers: HashMap::new(),
            secret_outputs,
        }
    }

    fn links_of(&mut self, from: usize) -> Vec<(Site, Link)> {
        let (draft, mut sites) = (&self.drafts[from], Vec::new());
        for side in [FOR_PROVIDER, INIT_PROVIDER] {
            let holder = draft.manifest.pointer(side).unwrap_or(&Json::Null);
            find_sites(&draft.entry.variant.fields, holder, side, &mut sites);
        }
        let link = |(site, value): (Site, &Json)| {
            let link = match site.field.secret {
                Some(_) => self.secret_link(from, &site, value)?,
                None => self.refs(from, &site, value)?,
            };
            Some((site, link))
        };
        sites.into_iter().filter_map(link).collect()
    }

    fn secret_link(&self, from: usize, site: &Site, reference: &Json) -> Option<Link> {
        let entries = self.drafts[from].secrets.get(reference["name"].as_str()?)?;
        let text = entries.get(reference["key"].as_str()?)?.as_deref();
        let mut outputs = self
            .secret_outputs
            .get(text.filter(|_| site.field.secret_form() == SecretForm::Text)?)?
            .iter();
        let (to, output) = outputs.find(|(to, _)| self.depends(from, *to))?;
        Some(Link::Secret(*to, output))
    }

    /// A list gets Refs only if each of its values has a target.
    fn refs(&mut self, from: usize, site: &Site, value: &Json) -> Option<Link> {
        let values = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        let kinds = site.field.reference.as_deref()?.targets();
        let mut refs = Vec::new();
        for value in values {
            let text = unquoted(value);
            let mut found = kinds
                .iter()
                .filter_map(|kind| Some((kind, self.target(from, kind, &text)?)));
            refs.push(found.next().filter(|_| found.next().is_none())?);
        }
        let is_unwritten = |(_, to): &(_, usize)| {
            let [own, target] = [from, *to].map(|it| &self.drafts[it].entry);
            !own.instance.dependencies.is_empty()
                && !self.depends(from, *to)
                && target.variant.identity.naming == Naming::Provider
        };
        let may_be_unwritten = site.holder == FOR_PROVIDER
            && site.field.presence == Presence::Optional
            && site.field.in_init_parameters()
            && !site.field.is_single();
        if may_be_unwritten && refs.iter().any(is_unwritten) {
            return Some(Link::Unwritten);
        }
        // A value that the service may have chosen needs Terraform's word that it came from there.
        let is_founded = |(_, to): &(_, usize)| {
            !site.holder.starts_with(INIT_PROVIDER) || self.depends(from, *to)
        };
        (!refs.is_empty() && refs.iter().all(is_founded)).then_some(Link::Refs(refs))
    }

    fn target(&mut self, from: usize, kind: &'static ReferenceTarget, text: &str) -> Option<usize> {
        let (drafts, draft) = (self.drafts, &self.drafts[from]);
        self.offers
            .entry(kind)
            .or_insert_with(|| Offers::of(drafts, draft, kind));
        let offers = self.offers.get(&std::ptr::from_ref(kind))?;
        let (nearby, anywhere) = (
            offers.nearby.get(&offers.key(draft, text)),
            offers.anywhere.get(text)?,
        );
        let to = match nearby.map(Vec::as_slice) {
            Some([only]) => *only,
            // A name may be the same in two places, so there Terraform has to have seen the link.
            _ => {
                const MOST_NAMESAKES: usize = 100;
                let all =
                    Some(nearby.unwrap_or(anywhere)).filter(|it| it.len() <= MOST_NAMESAKES)?;
                let mut known = all.iter().filter(|to| self.depends(from, **to));
                *known.next().filter(|_| known.next().is_none())?
            }
        };
        (to != from && (self.depends(from, to) || !self.depends(to, from))).then_some(to)
    }

    fn depends(&self, from: usize, to: usize) -> bool {
        let [from, to] = [from, to].map(|it| &self.drafts[it].entry.instance);
        from.dependencies.contains(&to.block)
    }
}

impl Offers {
    fn of(drafts: &[Draft], referrer: &Draft, kind: &ReferenceTarget) -> Self {
        let is_target = |(_, it): &(usize, &Draft)| {
            let definition = it.address.definition;
            let is_in_reach = definition.scope == Scope::Cluster
                || referrer.address.definition.scope == Scope::Namespaced;
            is_in_reach
                && definition.kind == kind.target.kind
                && definition.group == kind.target.group
        };
        let has = |draft: &Draft, name: &str| draft.values.expose().get(name).is_some();
        let (mut offers, mut targets) = (
            Self::default(),
            drafts.iter().enumerate().filter(is_target).peekable(),
        );
        if let Some((_, first)) = targets.peek() {
            offers.shared.extend(
                LOCATORS
                    .into_iter()
                    .filter(|it| has(first, it) && has(referrer, it)),
            );
        }
        for (index, draft) in targets {
            if let Some(text) = as_it_will_be(draft).and_then(|it| kind.value_of(&it)) {
                offers
                    .nearby
                    .entry(offers.key(draft, &text))
                    .or_default()
                    .push(index);
                offers.anywhere.entry(text).or_default().push(index);
            }
        }
        offers
    }

    fn key(&self, draft: &Draft, text: &str) -> String {
        let locators = Vec::from_iter(self.shared.iter().map(|it| &draft.values.expose()[it]));
        json!([text, draft.entry.config, locators]).to_string()
    }
}

/// The object once it has taken its resource.
fn as_it_will_be(draft: &Draft) -> Option<Json> {
    let mut object = draft.manifest.clone();
    let location = draft.manifest["spec"]["forProvider"]["location"].as_str();
    object["status"]["atProvider"] = draft
        .entry
        .variant
        .observation(&draft.values, location)
        .ok()?;
    Some(object)
}

fn find_sites<'a>(
    fields: &'static [Field],
    object: &'a Json,
    holder: &str,
    sites: &mut Vec<(Site, &'a Json)>,
) {
    for field in fields {
        let Some(value) = object.get(&field.json_name) else {
            continue;
        };
        if field.secret.is_some() || field.reference.is_some() {
            sites.push((
                Site {
                    field,
                    holder: holder.into(),
                },
                value,
            ));
        } else if field.leaf.is_object() {
            let mut leaves = vec![(
                format!("{holder}{}", pointer_token(&field.json_name)),
                value,
            )];
            for layer in field.layers.iter().filter(|it| !it.is_singleton()) {
                leaves = leaves
                    .iter()
                    .flat_map(|(at, it)| items_of(*layer, at, it))
                    .collect();
            }
            for (pointer, leaf) in leaves {
                find_sites(&field.fields, leaf, &pointer, sites);
            }
        }
    }
}

fn items_of<'a>(layer: Layer, pointer: &str, collection: &'a Json) -> Vec<(String, &'a Json)> {
    match (layer, collection) {
        (Layer::Map, Json::Object(entries)) => entries
            .iter()
            .map(|(key, it)| (format!("{pointer}{}", pointer_token(key)), it))
            .collect(),
        (_, Json::Array(items)) => items
            .iter()
            .enumerate()
            .map(|(index, it)| (format!("{pointer}/{index}"), it))
            .collect(),
        _ => Vec::new(),
    }
}

fn write_refs(drafts: &mut [Draft], from: usize, site: &Site, refs: &[(&ReferenceTarget, usize)]) {
    let named = refs
        .iter()
        .map(|(kind, to)| (&kind.ref_key, json!({ "name": &*drafts[*to].address.name })));
    let (key, mut items): (_, Vec<Json>) = match site.field.reference.as_deref() {
        Some(FieldReference::Direct(kind)) => (&kind.ref_key, named.map(|(_, it)| it).collect()),
        Some(FieldReference::OneOf { key, .. }) => (
            key,
            named.map(|(member, it)| json!({ member: it })).collect(),
        ),
        None => return,
    };
    let value = if site.field.is_single() {
        items.swap_remove(0)
    } else {
        items.into()
    };
    replace(&mut drafts[from].manifest, site, key, value);
}

/// The value then follows the resource that makes it, as a password follows its `random_password`.
fn write_secret_ref(
    drafts: &mut [Draft],
    (from, to): (usize, usize),
    site: &Site,
    output: &Field,
    namespace: &str,
) {
    let mut published = json!({ "name": format!("{}.connection", drafts[to].entry.secret_name) });
    let pointer = format!("{}{}", site.holder, pointer_token(&site.field.json_name));
    let draft = &mut drafts[from];
    let mut reference = draft
        .manifest
        .pointer(&pointer)
        .cloned()
        .unwrap_or_default();
    if let (Some(name), Some(key)) = (reference["name"].as_str(), reference["key"].as_str())
        && let Some(entries) = draft.secrets.get_mut(name)
    {
        entries.remove(key);
        if entries.is_empty() {
            draft.secrets.remove(name);
        }
    }
    reference["name"] = published["name"].clone();
    reference["key"] = format!("attribute.{}", output.terraform_name).into();
    replace(&mut draft.manifest, site, &site.field.json_name, reference);
    if drafts[to].address.definition.scope == Scope::Cluster {
        published["namespace"] = namespace.into();
    }
    drafts[to].manifest["spec"]["writeConnectionSecretToRef"] = published;
}

fn leave_to_the_service(manifest: &mut Json, field: &Field) {
    let value = manifest["spec"]["forProvider"][&field.json_name].take();
    remove(manifest, FOR_PROVIDER, &field.json_name);
    manifest["spec"]["initProvider"][&field.json_name] = value;
}

/// A field that came from another resource was written by a person, so it is enforced.
fn replace(manifest: &mut Json, site: &Site, key: &str, value: Json) {
    remove(manifest, &site.holder, &site.field.json_name);
    if manifest["spec"]["initProvider"] == json!({}) {
        remove(manifest, "/spec", "initProvider");
    }
    let holder = if site.holder == INIT_PROVIDER {
        FOR_PROVIDER
    } else {
        &site.holder
    };
    if let Some(holder) = manifest.pointer_mut(holder) {
        holder[key] = value;
    }
}
