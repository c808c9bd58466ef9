//! Learning which inputs name a local file: each made-up word is the name of one, and we see which
//! files the provider touches.

use std::collections::BTreeMap;
use std::fs::{self, File, FileTimes};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::cast::{Cast, MADE_UP};
use super::service::Heard;
use crate::commands::probe::fields::FieldId;

/// The files of one create, each with its input and that input's text.
pub struct Props(Vec<(FieldId, String, PathBuf)>);

impl Props {
    pub fn lay_out(folder: &Path, cast: &Cast) -> Self {
        let words = cast.inputs.iter();
        let words =
            words.filter(|it| it.text.starts_with(MADE_UP) && it.mark.as_ref() == Some(&it.text));
        let files = words.map(|it| (it.id, it.text.clone(), folder.join(&it.text)));
        Self(
            files
                .filter(|(.., path)| untouched_file(path).is_ok())
                .collect(),
        )
    }

    /// A touched file settles it. A word that reached the service as it is counts until one does.
    pub fn note_use(self, heard: &Heard, local_files: &mut BTreeMap<FieldId, bool>) {
        for (id, text, path) in self.0 {
            let times = fs::metadata(&path).and_then(|it| Ok([it.accessed()?, it.modified()?]));
            if !times.is_ok_and(|times| times == [SystemTime::UNIX_EPOCH; 2]) {
                local_files.insert(id, true);
            } else if heard.requests.iter().any(|request| request.mentions(&text)) {
                local_files.entry(id).or_insert(false);
            }
            _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }
}

fn untouched_file(path: &Path) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    file.write_all(b"{}")?;
    let times = FileTimes::new().set_accessed(SystemTime::UNIX_EPOCH);
    file.set_times(times.set_modified(SystemTime::UNIX_EPOCH))
}
