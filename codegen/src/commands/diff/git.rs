//! A folder as it was at a Git revision.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::load::text;

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Io(#[from] io::Error),
    #[error("git failed: {0}")]
    Failed(String),
    #[error("cannot read {0} from Git as UTF-8 text")]
    Unreadable(String),
}

pub struct GitFolder {
    repository: Repository,
    /// The hash of each file, by its path in the folder.
    blobs: BTreeMap<String, String>,
    pub warning: Option<String>,
}

/// A working tree, by its top folder.
struct Repository(PathBuf);

impl GitFolder {
    /// `folder` is a canonical path. `base` is `REF`, or `REF:PATH` for a folder that was elsewhere.
    /// `None` if it was not there.
    pub fn find(folder: &Path, base: &str) -> Result<Option<Self>, GitError> {
        let mut repository = Repository::for_revisions_of(folder)?;
        let (revision, mut path) = match base.split_once(':') {
            Some((revision, path)) if !revision.is_empty() => (revision, PathBuf::from(path)),
            _ => {
                let path = folder.strip_prefix(&repository.0).unwrap_or(folder);
                (base, path.to_owned())
            }
        };
        let (mut commit, warning) = repository.fork_point(revision)?;
        while let Some(submodule) = repository.submodule_on(&path, &commit)? {
            path = path.strip_prefix(&submodule.path).unwrap_or(&path).into();
            repository = Repository(repository.0.join(submodule.path));
            commit = submodule.commit;
        }
        let blobs = repository.blobs_below(&path, &commit)?;
        Ok((!blobs.is_empty()).then_some(Self {
            repository,
            blobs,
            warning,
        }))
    }

    pub fn paths(&self) -> Vec<String> {
        self.blobs.keys().cloned().collect()
    }

    pub fn read(&self, paths: Vec<String>) -> Result<BTreeMap<String, String>, GitError> {
        let hashes: Vec<&str> = paths.iter().map(|path| &*self.blobs[path]).collect();
        let output = self
            .repository
            .ask(&["cat-file", "--batch=%(objectsize)"], &hashes.join("\n"))?;

        let mut rest = output.as_slice();
        let mut texts = BTreeMap::new();
        for path in paths {
            match next_blob(&mut rest) {
                Some(text) => texts.insert(path, text),
                None => return Err(GitError::Unreadable(path)),
            };
        }
        Ok(texts)
    }
}

fn next_blob(rest: &mut &[u8]) -> Option<String> {
    let mut size = String::new();
    rest.read_line(&mut size).ok()?;
    let size = size.trim().parse().ok()?;
    let text = text::decode(rest.by_ref().take(size), 0, text::MAX_YAML_BYTES).ok()?;
    rest.skip_until(b'\n').ok()?;
    Some(text)
}

/// A line of `git ls-tree`.
struct GitEntry {
    is_submodule: bool,
    is_link: bool,
    hash: String,
    path: PathBuf,
}

struct Submodule {
    path: PathBuf,
    commit: String,
}

impl Repository {
    /// The repository whose revisions the user means. For a folder in a submodule that is the outer
    /// one, unless the command was given inside the submodule.
    fn for_revisions_of(folder: &Path) -> Result<Self, GitError> {
        let current = std::env::current_dir()?.canonicalize()?;
        let start = folder
            .ancestors()
            .find(|own| own.is_dir())
            .unwrap_or(folder);
        let top = Self(start.into()).line(&["rev-parse", "--show-toplevel"])?;
        let mut repository = Self(Path::new(&top).canonicalize()?);
        while !current.starts_with(&repository.0) {
            let outer = repository.line(&["rev-parse", "--show-superproject-working-tree"])?;
            if outer.is_empty() {
                break;
            }
            repository = Self(Path::new(&outer).canonicalize()?);
        }
        Ok(repository)
    }

    /// The commit at which the checkout left a revision, so that what others have added there
    /// since does not count as removed here. A tag is a release, and is taken as it is.
    fn fork_point(&self, revision: &str) -> Result<(String, Option<String>), GitError> {
        let peeled = format!("{revision}^{{commit}}");
        let commit = self
            .line(&["rev-parse", "--verify", "--end-of-options", &peeled])
            .map_err(|_| GitError::Failed(format!("there is no commit `{revision}`")))?;
        let args = ["rev-parse", "--verify", "--symbolic-full-name", revision];
        if self.line(&args)?.starts_with("refs/tags/") {
            return Ok((commit, None));
        }
        // While a merge is being committed, the checkout holds both of its parents.
        let found = self
            .line(&["merge-base", &commit, "HEAD", "MERGE_HEAD"])
            .or_else(|_| self.line(&["merge-base", &commit, "HEAD"]));
        Ok(match found {
            Ok(fork_point) => (fork_point, None),
            Err(_) => {
                let warning = format!(
                    "HEAD and {revision} share no history in this clone, so its tip is compared"
                );
                (commit, Some(warning))
            }
        })
    }

    /// The submodule that a path is, or is inside, in a commit.
    fn submodule_on(&self, path: &Path, commit: &str) -> Result<Option<Submodule>, GitError> {
        for ancestor in path.ancestors().filter(|own| *own != Path::new("")) {
            let entries = self.entries(&[commit, "--", &ancestor.to_string_lossy()])?;
            let mut entries = entries.into_iter();
            if let Some(found) = entries.find(|own| own.is_submodule && own.path == ancestor) {
                let (path, commit) = (found.path, found.hash);
                return Ok(Some(Submodule { path, commit }));
            }
        }
        Ok(None)
    }

    fn blobs_below(&self, path: &Path, commit: &str) -> Result<BTreeMap<String, String>, GitError> {
        let pattern = Path::new(".").join(path);
        let mut blobs = BTreeMap::new();
        for entry in self.entries(&["-r", commit, "--", &pattern.to_string_lossy()])? {
            let below = match entry.path.strip_prefix(path) {
                Ok(below) if below != Path::new("") => below.as_os_str(),
                // The path names one file.
                _ => entry.path.file_name().unwrap_or_default(),
            };
            let below = below.to_string_lossy().into_owned();
            if entry.is_link {
                let folder = if entry.path == path { "" } else { &below };
                blobs.extend(self.follow(&entry.path, commit, [&below, folder])?);
            } else if !entry.is_submodule {
                blobs.insert(below, entry.hash);
            }
        }
        Ok(blobs)
    }

    /// The blobs that a link leads to: one under the name `file`, or several below `folder`.
    fn follow(
        &self,
        link: &Path,
        commit: &str,
        [file, folder]: [&str; 2],
    ) -> Result<Vec<(String, String)>, GitError> {
        let args = [
            "cat-file",
            "--batch-check=%(objecttype) %(objectname)",
            "--follow-symlinks",
        ];
        let answer = self.ask(&args, &format!("{commit}:{}", link.display()))?;
        let answer = String::from_utf8_lossy(&answer);
        Ok(match answer.trim_end().split_once(' ') {
            Some(("blob", hash)) => vec![(file.into(), hash.into())],
            Some(("tree", hash)) => {
                let below = |path| Path::new(folder).join(path).display().to_string();
                let entries = self.entries(&["-r", hash])?.into_iter();
                entries.map(|own| (below(own.path), own.hash)).collect()
            }
            // It leads out of the repository, so reading it fails.
            _ => vec![(file.into(), "0".repeat(commit.len()))],
        })
    }

    /// The request goes through a file, since two pipes could fill up and wait for each other.
    fn ask(&self, args: &[&str], request: &str) -> Result<Vec<u8>, GitError> {
        let mut file = tempfile::tempfile()?;
        file.write_all(request.as_bytes())?;
        file.rewind()?;
        self.run(args, file.into())
    }

    fn entries(&self, args: &[&str]) -> Result<Vec<GitEntry>, GitError> {
        let listing = self.run(&[&["ls-tree", "-z"], args].concat(), Stdio::null())?;
        let entry = |line: &str| {
            let (details, path) = line.split_once('\t')?;
            let (mode, hash) = (details.split(' ').next()?, details.rsplit(' ').next()?);
            Some(GitEntry {
                is_submodule: mode == "160000",
                is_link: mode == "120000",
                hash: hash.into(),
                path: path.into(),
            })
        };
        let listing = String::from_utf8_lossy(&listing);
        Ok(listing.split('\0').filter_map(entry).collect())
    }

    fn line(&self, args: &[&str]) -> Result<String, GitError> {
        let output = self.run(args, Stdio::null())?;
        Ok(String::from_utf8_lossy(&output).trim_end().into())
    }

    fn run(&self, args: &[&str], input: Stdio) -> Result<Vec<u8>, GitError> {
        let mut git = Command::new("git");
        git.arg("--literal-pathspecs").arg("-C").arg(&self.0);
        // A hook sets `GIT_DIR` alone, and git would then take any folder for the top one.
        match (
            std::env::var_os("GIT_DIR"),
            std::env::var_os("GIT_WORK_TREE"),
        ) {
            (Some(git_dir), Some(work_tree)) => git
                .env("GIT_DIR", std::path::absolute(git_dir)?)
                .env("GIT_WORK_TREE", std::path::absolute(work_tree)?),
            _ => git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE"),
        };
        let git = git.env_remove("GIT_INDEX_FILE").args(args).stdin(input);
        let output = git.output()?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let message = String::from_utf8_lossy(&output.stderr);
        Err(GitError::Failed(message.trim().into()))
    }
}
