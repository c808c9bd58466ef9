//! The comment that opens each file: the writer's marker, then the `header` template.

use super::Templates;
use super::emitted::Emitted;
use crate::tree::{File, marker};

pub struct FileHeader(Vec<String>);

impl FileHeader {
    pub fn new(templates: &Templates) -> Emitted<Self> {
        let text = templates.render("header", &())?;
        Ok(Self(
            crate::text::printable(&text)
                .trim()
                .lines()
                .map(String::from)
                .collect(),
        ))
    }

    /// A file that holds only its header so far.
    pub fn start(&self, path: String) -> File {
        let (open, close) = match path.rsplit('.').next() {
            Some("rs") => ("//", ""),
            Some("md") => ("<!--", " -->"),
            _ => ("#", ""),
        };
        let mut text = String::new();
        for line in [&marker(&path)].into_iter().chain(&self.0) {
            text.extend([format!("{open} {line}").trim_end(), close, "\n"]);
        }
        File { path, text }
    }

    pub fn file(&self, path: String, body: &str) -> File {
        let mut file = self.start(path);
        file.text.push('\n');
        // A checkout with CRLF endings embeds them in the binary.
        file.text.push_str(&if body.contains('\r') {
            body.replace("\r\n", "\n").into()
        } else {
            std::borrow::Cow::from(body)
        });
        file
    }
}
