//! A pattern's tree as text that `regex-lite` reads, with every class written out.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

pub fn write(hir: &Hir, out: &mut String) {
    match hir.kind() {
        HirKind::Empty => out.push_str("(?:)"),
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0)
            .chars()
            .for_each(|c| character(c, out)),
        HirKind::Class(Class::Unicode(class)) if !class.ranges().is_empty() => {
            out.push('[');
            for range in class.ranges() {
                character(range.start(), out);
                if range.end() != range.start() {
                    out.push('-');
                    character(range.end(), out);
                }
            }
            out.push(']');
        }
        // The parser makes a class of bytes only for one that is empty.
        HirKind::Class(_) => out.push_str(r"(?:\b\B)"),
        HirKind::Look(look) => out.push_str(match look {
            Look::Start => "^",
            Look::End => "$",
            Look::StartLF => "(?m:^)",
            Look::EndLF => "(?m:$)",
            Look::WordAsciiNegate => r"\B",
            _ => r"\b",
        }),
        HirKind::Repetition(repetition) => {
            group(std::slice::from_ref(&repetition.sub), out);
            let max = repetition
                .max
                .map(|max| max.to_string())
                .unwrap_or_default();
            out.push_str(&format!("{{{},{max}}}", repetition.min));
        }
        HirKind::Capture(capture) => write(&capture.sub, out),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, out)),
        HirKind::Alternation(sides) => group(sides, out),
    }
}

fn group(sides: &[Hir], out: &mut String) {
    out.push_str("(?:");
    for (index, side) in sides.iter().enumerate() {
        if index > 0 {
            out.push('|');
        }
        write(side, out);
    }
    out.push(')');
}

fn character(c: char, out: &mut String) {
    if c.is_ascii_alphanumeric() || "_/:=@,".contains(c) {
        out.push(c);
    } else {
        out.push_str(&format!(r"\x{{{:x}}}", u32::from(c)));
    }
}
