//! One provider for all the services, from the unedited drafts of each type that has a body.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use e2e::running::{Generated, Profile, draft};
use e2e::{repository, succeed};

use crate::bodies;
use crate::servers::Service;

pub fn generated() -> &'static Generated {
    static GENERATED: LazyLock<Generated> = LazyLock::new(|| {
        Generated::new("conformance", Profile::Debug, |mappings| {
            let drafts = repository("target/providers/conformance-drafts");
            if std::env::var_os("KEEP_DRAFTS").is_none() {
                _ = fs::remove_dir_all(&drafts);
            }
            for service in Service::ALL {
                if !drafts.join(service.name()).exists() {
                    draft_all(&drafts, service);
                }
            }
            succeed(
                Command::new("cp")
                    .arg("-R")
                    .arg(drafts.join("."))
                    .arg(mappings),
            );
        })
    });
    &GENERATED
}

fn draft_all(drafts: &Path, service: Service) {
    service.tell("drafting");
    let bodies = bodies::all(service);
    let types = BTreeSet::from_iter(bodies.iter().map(|it| it.terraform_type.as_str()));
    draft(drafts, service.name(), &Vec::from_iter(types));
}
