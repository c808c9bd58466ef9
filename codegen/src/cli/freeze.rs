//! `codegen freeze`: keep kinds' old APIs, and move their entries to the next version.

use std::path::{Path, PathBuf};

use clap::Args;

use super::args::MappingsArg;
use super::console::{Console, Outcome, Stopped, count};
use crate::commands::diff::input::ApiFiles;
use crate::commands::freeze::{self, FreezeRequest};

#[derive(Args)]
#[command(
    override_usage = "codegen freeze (OLD_OUT | --base GIT_REF) --next VERSION [OPTIONS] [KIND]..."
)]
pub struct FreezeArgs {
    /// The generated folder that has the old APIs, unless --base is given; then the kinds, such as
    /// `Bucket` or `Bucket.s3.example.org` [default: the kinds that break]
    #[arg(value_name = "OLD_OUT|KIND", required_unless_present = "base")]
    words: Vec<String>,
    /// Take the old APIs from --out as it was in Git, as `diff --base` does
    #[arg(long, value_name = "GIT_REF")]
    base: Option<String>,
    /// The checkout's generated folder, for --base
    #[arg(
        long,
        default_value = "generated",
        value_name = "DIR",
        requires = "base"
    )]
    out: PathBuf,
    /// The version that the kinds move to, such as `v1beta2`
    #[arg(long, value_name = "VERSION")]
    next: String,
    #[command(flatten)]
    mappings: MappingsArg,
    /// The breaks that need no new version [default: accepted-changes.yaml, if it exists]
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
}

pub fn run(args: &FreezeArgs, console: &mut Console) -> Outcome {
    if !crate::names::is_label(&args.next) {
        return console.fail(format!(
            "`{}` is not a valid version, such as v2 or v1beta2",
            args.next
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
        next: &args.next,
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
            args.next
        ))?;
    }
    if freeze.kinds.is_empty() {
        console.say("No kind has a break that a new version would mend.");
    } else {
        let kinds = count(freeze.kinds.len(), "kind");
        console.say(&format!(
            "Froze {kinds}. Now run `codegen generate` and `codegen diff`."
        ));
    }
    Ok(())
}
