//! How large a CRD is, against the limits of kubectl and of the API server.

use std::io;

use serde::Serialize;

use crate::diagnostics::{Report, Span};
use crate::model::Apply;
use crate::model::crd::Crd;

/// A client-side apply copies the CRD into an annotation of at most 256 KiB.
const CLIENT_SIDE_LIMIT: usize = 256 * 1024 - 512;
/// What etcd stores.
const JSON_LIMIT: usize = 1_500_000;
/// What the API server reads in one request, less room for the file's header.
const YAML_LIMIT: usize = 3 * 1024 * 1024 - 4096;

#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    json: usize,
    /// An upper bound.
    yaml: usize,
}

impl Size {
    pub fn of(crd: &Crd) -> Self {
        let mut meter = Meter::default();
        // The meter takes every byte, and all keys are text.
        crd.serialize(&mut serde_json::Serializer::new(&mut meter))
            .ok();
        Self {
            json: meter.bytes + meter.go_escapes,
            yaml: meter.bytes + meter.indentation,
        }
    }

    pub fn apply(self) -> Apply {
        if self.json <= CLIENT_SIDE_LIMIT {
            Apply::Either
        } else {
            Apply::ServerSide
        }
    }

    /// Above 1, the server refuses the CRD.
    pub fn fraction_of_limit(self) -> f64 {
        (self.json as f64 / JSON_LIMIT as f64).max(self.yaml as f64 / YAML_LIMIT as f64)
    }

    pub fn refusal(self, kind: &str) -> String {
        let megabytes = |bytes: usize| bytes as f64 / 1e6;
        format!(
            "the CRD of {kind} is too large for an API server: {:.1} MB as JSON (limit 1.5) and {:.1} MB as YAML (limit 3.1)",
            megabytes(self.json),
            megabytes(self.yaml)
        )
    }

    /// Says so if the CRD needs `--server-side`.
    pub fn advise(self, kind: &str, span: &Span, report: &mut Report) {
        if self.apply() == Apply::ServerSide && self.fraction_of_limit() <= 1.0 {
            report
                .warning(
                    span,
                    format!(
                        "the CRD of {kind} is {} KiB, too large for a client-side apply",
                        self.json / 1024
                    ),
                )
                .help("install it with `kubectl apply --server-side`");
        }
    }
}

/// Counts compact JSON. serde_json writes each piece of punctuation and each escape by itself.
#[derive(Default)]
struct Meter {
    bytes: usize,
    /// Go writes `<`, `>` and `&` as six bytes.
    go_escapes: usize,
    indentation: usize,
    depth: usize,
    in_string: bool,
}

impl io::Write for Meter {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.bytes += piece.len();
        match (self.in_string, piece) {
            (_, b"\"") => self.in_string = !self.in_string,
            (true, b"\\n") | (false, b",") => self.indentation += 2 * self.depth,
            (true, text) => {
                for escaped in b"<>&".iter().filter(|byte| text.contains(byte)) {
                    self.go_escapes += 5 * text.iter().filter(|byte| *byte == escaped).count();
                }
            }
            (false, b"{" | b"[") => {
                self.depth += 1;
                self.indentation += 2 * self.depth;
            }
            (false, b"}" | b"]") => self.depth -= 1,
            (false, _) => {}
        }
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
