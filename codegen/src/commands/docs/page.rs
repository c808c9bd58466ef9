//! One resource's page. Providers write these by hand, so only their common habits are relied on:
//! an entry is a list item that starts with a name in backticks, and a heading or a sentence says
//! which block the entries after it belong to.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// Headings below which entries are about the resource itself.
const TOP_HEADINGS: [&str; 5] = ["argument", "arguments", "attribute", "attributes", "schema"];
/// Headings below which entries are about something other than its fields.
const OTHER_HEADINGS: [&str; 7] = [
    "example",
    "examples",
    "identity",
    "import",
    "importing",
    "timeout",
    "timeouts",
];
/// Headings and lines that only sort the entries of one block.
const SORTING: [&str; 3] = ["optional", "read-only", "required"];
/// Words of a heading that are no part of a block's name.
const FILLERS: [&str; 7] = [
    "argument",
    "arguments",
    "attribute",
    "attributes",
    "block",
    "blocks",
    "reference",
];
/// Bounds the names that one section is searched by.
const MOST_NAMES: usize = 16;

#[derive(Default)]
pub struct Page {
    pub title_words: Vec<String>,
    /// The first paragraph.
    pub summary: String,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub about: About,
    pub entries: Vec<Entry>,
}

#[derive(Clone, PartialEq)]
pub enum About {
    Resource,
    /// The names that its heading or first sentence has, any of which may be a block's or a path.
    Named(Vec<String>),
    Nothing,
}

pub struct Entry {
    /// Each may be a dotted path.
    pub names: Vec<String>,
    pub text: String,
    /// The names of the entry that this one is indented under.
    pub under: Vec<String>,
}

#[derive(Default)]
struct Parser {
    page: Page,
    /// The indent and the names of each entry around the present line.
    open: Vec<(usize, Vec<String>)>,
    /// The last line belonged to an entry, which the next may continue.
    is_in_entry: bool,
    /// The level of the heading whose part is being passed over.
    skipped_below: Option<usize>,
    has_summary: bool,
}

impl Page {
    pub fn parse(text: &str) -> Self {
        // In Markdown a lone carriage return ends a line too.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut lines = text.lines().peekable();
        if lines.next_if(|line| line.trim() == "---").is_some() {
            lines.by_ref().find(|line| line.trim() == "---");
        }
        let (mut parser, mut is_in_code) = (Parser::default(), false);
        for line in lines {
            let is_fence = line.trim_start().starts_with("```") && line.matches("```").count() == 1;
            is_in_code ^= is_fence;
            if !is_in_code && !is_fence {
                parser.line(line);
            }
        }
        let mut page = parser.page;
        page.summary = cleaned(&page.summary);
        for entry in page.sections.iter_mut().flat_map(|it| &mut it.entries) {
            entry.text = cleaned(&entry.text);
        }
        page
    }
}

impl Parser {
    fn line(&mut self, line: &str) {
        let text = line.trim();
        let level = text.len() - text.trim_start_matches('#').len();
        let item = text
            .strip_prefix(['*', '-', '+'])
            .filter(|it| it.starts_with([' ', '\t']));
        let is_aside = ["~>", "->", "!>", ">", "<!--", "|"]
            .iter()
            .any(|it| text.starts_with(it));
        let was_in_entry = std::mem::take(&mut self.is_in_entry);
        if level > 0 {
            self.heading(level, text[level..].trim());
        } else if text.is_empty() || is_aside || self.skipped_below.is_some() {
            self.has_summary |= !self.page.summary.is_empty();
        } else if let Some((names, text)) = item.and_then(entry) {
            self.entry(line.len() - line.trim_start().len(), names, text);
        } else if was_in_entry {
            self.is_in_entry = true;
            let section = self.page.sections.last_mut();
            if let Some(entry) = section.and_then(|it| it.entries.last_mut()) {
                entry.text.extend([" ", item.unwrap_or(text)]);
            }
        } else if self.page.sections.is_empty() && !self.has_summary {
            self.page.summary.extend([" ", text]);
        } else if item.is_none() && !line.starts_with([' ', '\t']) {
            self.sentence(text);
        }
    }

    fn heading(&mut self, level: usize, title: &str) {
        let plain = title.replace(['\\', '`', '*', ':'], "").to_lowercase();
        let mut words: Vec<_> = plain.split_whitespace().collect();
        let first = words.first().copied().unwrap_or_default();
        if self.skipped_below.is_some_and(|outer| level > outer)
            && !plain.starts_with("nested schema")
            && !plain.ends_with(" reference")
        {
            return;
        }
        self.skipped_below = None;
        if self.page.title_words.is_empty() {
            self.page.title_words = words.iter().map(|it| (*it).into()).collect();
        } else if OTHER_HEADINGS.contains(&first)
            && (level <= 2 || first != "identity" && first != "timeout")
        {
            self.skipped_below = Some(level);
            self.start(About::Nothing);
        } else if TOP_HEADINGS.contains(&first) && (level <= 2 || plain.contains("reference")) {
            self.start(About::Resource);
        } else if !SORTING.contains(&first) {
            words.retain(|it| !FILLERS.contains(it));
            let mut names = quoted(title);
            // "Foo Configuration" may be `foo_configuration` or `foo`.
            for _ in 0..words.len().min(3) {
                names.push(words.join("_"));
                words.pop();
            }
            self.start(About::Named(names));
        }
    }

    /// A sentence that introduces entries, such as "A `rule` block supports the following:".
    fn sentence(&mut self, text: &str) {
        let lower = text.to_lowercase();
        let introduces = text.ends_with(':')
            || ["block", "supports", "exports"]
                .iter()
                .any(|it| lower.contains(it));
        let names = quoted(text);
        if introduces && !names.is_empty() {
            self.start(About::Named(names));
        } else if lower.starts_with("in addition to") && lower.contains("argument") {
            self.start(About::Resource);
        }
    }

    fn start(&mut self, about: About) {
        self.open.clear();
        // A heading that names the block is followed by a sentence that may not.
        let last = self.page.sections.pop_if(|it| {
            it.entries.is_empty() && it.about != About::Nothing && about != About::Resource
        });
        let about = match (last.map(|it| it.about), about) {
            (Some(About::Named(first)), About::Named(second)) if first.len() < MOST_NAMES => {
                About::Named([second, first].concat())
            }
            (_, about) => about,
        };
        self.page.sections.push(Section {
            about,
            entries: Vec::new(),
        });
    }

    fn entry(&mut self, indent: usize, names: Vec<String>, text: &str) {
        self.open.retain(|(own, _)| own + 2 <= indent);
        let under = self
            .open
            .last()
            .map(|(_, names)| names.clone())
            .unwrap_or_default();
        self.open.push((indent, names.clone()));
        self.is_in_entry = true;
        if let Some(section) = self.page.sections.last_mut() {
            let text = text.into();
            section.entries.push(Entry { names, text, under });
        }
    }
}

/// The names that a list item starts with, and the rest.
fn entry(item: &str) -> Option<(Vec<String>, &str)> {
    let (mut names, mut rest) = (Vec::new(), item.trim_start());
    while let Some((name, after)) = rest
        .trim_start_matches(['*', '['])
        .strip_prefix('`')
        .and_then(|it| it.split_once('`'))
    {
        names.push(path(name));
        let unlinked = after
            .strip_prefix("](")
            .and_then(|it| it.split_once(')'))
            .map_or(after, |(_, it)| it);
        rest = unlinked.trim_start_matches('*').trim_start();
        match [",", "/", "and ", "or "]
            .iter()
            .find_map(|it| rest.strip_prefix(it))
        {
            Some(more) if more.trim_start().starts_with('`') => rest = more.trim_start(),
            _ => break,
        }
    }
    (!names.is_empty()).then_some((names, rest))
}

/// A name as a dotted path, without its indexes.
fn path(name: &str) -> String {
    let steps = name.trim().split(['.', '[', ']']);
    Vec::from_iter(steps.filter(|it| !matches!(*it, "" | "0" | "*" | "#"))).join(".")
}

fn quoted(text: &str) -> Vec<String> {
    text.split('`')
        .skip(1)
        .step_by(2)
        .take(MOST_NAMES)
        .map(path)
        .collect()
}

/// One paragraph, without what the schema says better, and without links that only work on the registry.
fn cleaned(text: &str) -> String {
    static FLAGS: LazyLock<Result<Regex, regex_lite::Error>> = LazyLock::new(|| {
        let words = "required|optional|computed|output|deprecated|string|number|bool|list|set|map|block|attributes|dynamic|object|sensitive|forces";
        Regex::new(&format!(
            r"(?i)^(?:[\s:.\-–—]|\(\W*(?:{words})(?:[^()]|\([^()]*\))*\))+"
        ))
    });
    static LINK: LazyLock<Result<Regex, regex_lite::Error>> =
        LazyLock::new(|| Regex::new(r"\[([^\[\]]*)\]\(([^()]*)\)|<a [^<>]*></a>"));
    let (Ok(flags), Ok(link)) = (&*FLAGS, &*LINK) else {
        return text.into();
    };
    let kept = |found: &Captures| match (found.get(1), found.get(2)) {
        (_, Some(target)) if target.as_str().starts_with("http") => found[0].to_owned(),
        (words, _) => words.map_or("", |it| it.as_str()).to_owned(),
    };
    let text = link
        .replace_all(&flags.replace(text, ""), kept)
        .replace("(see below for nested schema)", "");
    Vec::from_iter(text.split_whitespace()).join(" ")
}
