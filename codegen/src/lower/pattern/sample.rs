//! Short texts that match a pattern, for examples.

use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_REPEAT: u32 = 1000;

/// Appends a text in which each open repetition is taken `extra` more times than it must.
pub fn push_sample(hir: &Hir, extra: u32, text: &mut String) {
    const MAX_LENGTH: usize = 4096;
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let holds = |c: &char| {
                class
                    .ranges()
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(c))
            };
            text.extend(
                ['a', '1', 'A']
                    .into_iter()
                    .find(holds)
                    .or(class.ranges().first().map(|range| range.start())),
            );
        }
        HirKind::Repetition(repetition) => {
            for _ in 0..repetition
                .min
                .saturating_add(extra)
                .min(repetition.max.unwrap_or(MAX_REPEAT))
                .min(MAX_REPEAT)
            {
                let before = text.len();
                push_sample(&repetition.sub, extra, text);
                if text.len() == before || text.len() > MAX_LENGTH {
                    break;
                }
            }
        }
        HirKind::Capture(capture) => push_sample(&capture.sub, extra, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| push_sample(part, extra, text)),
        HirKind::Alternation(sides) => sides
            .iter()
            .take(1)
            .for_each(|side| push_sample(side, extra, text)),
    }
}
