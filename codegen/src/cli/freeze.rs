//! `codegen freeze`: keep kinds' old APIs, and move their entries to the next version.

use std::path::Path;

use super::args::FreezeArgs;
use super::console::{Console, Outcome, Stopped, count};
use crate::commands::diff::input::ApiFiles;
use crate::commands::freeze::{self, FreezeRequest};

pub fn run(args: &FreezeArgs, console: &mut Console) -> Outcome {
    let next = args.next.as_deref();
    if let Some(next) = next.filter(|it| !crate::names::is_label(it)) {
        return console.fail(format!(
            "`{next}` is not a valid version, such as v2 or v1beta2"
        ));
    }
    let (old, kinds) = match (&args.base, args.words.as_slice()) {
        (Some(base), kinds) => (ApiFiles::in_git(&args.out, base), kinds),
        (None, [folder, kinds @ ..]) => (ApiFiles::on_disk(Path::new(folder)), kinds),
        (None, []) => return console.fail("name the old folder, or --base"),
    };
    let old = super::diff::found(old, console)?;
    let acceptances = super::diff::acceptances(args.accept.as_deref(), console);
    let request = FreezeRequest {
        mappings: &args.mappings.folder,
        old: &old.tree(),
        next,
        kinds,
        acceptances: &acceptances,
    };
    let freeze = freeze::plan(&request, &mut console.report).ok_or(Stopped)?;
    if let Err(error) = freeze.write() {
        return console.fail(format!("cannot write {error}"));
    }

    for (kind, versions) in &freeze.kinds {
        console.print(&format!(
            "{kind}: {} -> {}\n",
            versions.join(", "),
            next.unwrap_or_default()
        ))?;
    }
    for (path, lines) in &freeze.settings {
        for line in lines {
            console.print(&format!("{}: {line}\n", path.display()))?;
        }
    }
    if freeze.kinds.is_empty() && freeze.settings.is_empty() {
        console.say("No kind has a break that a new version would mend.");
    } else if freeze.kinds.is_empty() {
        console.say(
            "Kept the configuration as it was. Now run `codegen generate` and `codegen diff`.",
        );
    } else {
        let kinds = count(freeze.kinds.len(), "kind");
        console.say(&format!(
            "Froze {kinds}. Now run `codegen generate` and `codegen diff`."
        ));
    }
    Ok(())
}
