//! A descriptor as JSON, one field to a line, so that a change to a field is a change to a line.

use std::io::{Result, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use super::emitted::Emitted;
use crate::glue::Descriptor;
use crate::tree::{File, marker};

#[derive(Serialize)]
struct Marked<'a> {
    #[serde(rename = "//")]
    marker: String,
    #[serde(flatten)]
    descriptor: &'a Descriptor,
}

pub fn file(path: String, descriptor: &Descriptor) -> Emitted<File> {
    let mut bytes = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, Lines::default());
    Marked {
        marker: marker(&path),
        descriptor,
    }
    .serialize(&mut serializer)
    .map_err(|error| error.to_string())?;
    bytes.push(b'\n');
    Ok(File {
        path,
        text: String::from_utf8(bytes).map_err(|error| error.to_string())?,
    })
}

/// Breaks lines between the keys of the descriptor and of its variants, and between fields.
#[derive(Default)]
struct Lines {
    /// For each open object or array, whether its entries stand on lines of their own.
    open: Vec<bool>,
    in_key: bool,
    after_list_key: bool,
}

impl Lines {
    /// The descriptor, its list of variants, and a variant.
    const OUTER_LEVELS: usize = 3;

    fn line_break(&self, out: &mut (impl Write + ?Sized)) -> Result<()> {
        out.write_all(b"\n")?;
        self.open
            .iter()
            .filter(|broken| **broken)
            .try_for_each(|_| out.write_all(b"  "))
    }

    fn entry(&self, out: &mut (impl Write + ?Sized), first: bool) -> Result<()> {
        match (first, self.open.last() == Some(&true)) {
            (true, false) => Ok(()),
            (false, false) => out.write_all(b", "),
            (true, true) => self.line_break(out),
            (false, true) => out.write_all(b",").and_then(|()| self.line_break(out)),
        }
    }

    fn close(&mut self, out: &mut (impl Write + ?Sized), bracket: &[u8]) -> Result<()> {
        if self.open.pop() == Some(true) {
            self.line_break(out)?;
        }
        out.write_all(bracket)
    }
}

impl Formatter for Lines {
    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open.push(self.open.len() < Self::OUTER_LEVELS);
        out.write_all(b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b"}")
    }

    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.open.push(std::mem::take(&mut self.after_list_key));
        out.write_all(b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.close(out, b"]")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.entry(out, first)
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> Result<()> {
        self.in_key = true;
        self.entry(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.in_key = false;
        out.write_all(b": ")
    }

    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> Result<()> {
        self.after_list_key =
            self.in_key && matches!(fragment, "variants" | "fields" | "frozen" | "members");
        out.write_all(fragment.as_bytes())
    }
}
