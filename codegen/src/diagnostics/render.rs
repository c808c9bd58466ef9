//! Diagnostics for people, for tools and for GitHub.

use annotate_snippets::{
    Annotation, AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet,
};
use serde_json::json;

use super::{Diagnostic, Quoting, Severity, Span};

/// A minified file is one line, which is no use to a reader.
const MAX_QUOTED_LINE: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum MessageFormat {
    /// With source snippets, like rustc's
    #[default]
    Human,
    /// One JSON object per line
    Json,
    /// GitHub Actions annotations
    Github,
}

/// Human output is coloured; the stream that it is written to strips that off a terminal.
pub fn render(diagnostic: &Diagnostic, format: MessageFormat) -> String {
    match format {
        MessageFormat::Human => human(diagnostic, &Renderer::styled()),
        MessageFormat::Json => json(diagnostic),
        MessageFormat::Github => github(diagnostic),
    }
}

/// A diagnostic for people, without colour.
pub fn render_plain(diagnostic: &Diagnostic) -> String {
    human(diagnostic, &Renderer::plain())
}

/// A note that quotes one line.
pub fn snippet(span: &Span, title: &str) -> String {
    let group =
        Level::NOTE
            .primary_title(title)
            .element(quote(span, true, AnnotationKind::Primary, None));
    Renderer::styled().render(&[group])
}

fn human(diagnostic: &Diagnostic, renderer: &Renderer) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    // Titles are made safe for a terminal by the renderer, and messages are not.
    let help = diagnostic
        .help
        .as_ref()
        .map(|help| help.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}"));
    let group = Group::with_title(level.primary_title(&diagnostic.message))
        .elements(
            diagnostic
                .span
                .iter()
                .map(|span| quote(span, diagnostic.shows_values, AnnotationKind::Primary, None)),
        )
        .elements(diagnostic.related.iter().map(|(span, label)| {
            quote(
                span,
                diagnostic.shows_values,
                AnnotationKind::Context,
                Some(label),
            )
        }))
        .elements(help.map(|help| Level::HELP.message(help)));
    renderer.render(&[group]) + "\n"
}

fn quote<'a>(
    span: &'a Span,
    to_line_end: bool,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Element<'a> {
    let path = span.source.path.display().to_string();
    let mut line = span.line_range();
    if !to_line_end {
        line.end = line.end.min(span.range.end);
    }
    if span.source.quoting == Quoting::Never || line.len() > MAX_QUOTED_LINE || line.is_empty() {
        return Origin::path(path)
            .line(span.line())
            .char_column(span.column())
            .into();
    }
    let within = |offset: usize| offset.min(line.end) - line.start;
    let annotation = kind
        .span(within(span.range.start)..within(span.range.end))
        .label(label);
    let text = &span.source.text[line.clone()];
    Snippet::<Annotation>::source(text)
        .path(path)
        .line_start(span.line())
        .annotation(annotation)
        .into()
}

fn json(diagnostic: &Diagnostic) -> String {
    let place = |span: Option<&Span>| {
        json!({
            "file": span.map(|span| span.source.path.display().to_string()),
            "line": span.map(Span::line),
            "column": span.map(Span::column),
        })
    };
    let mut object = place(diagnostic.span.as_ref());
    object["severity"] = json!(diagnostic.severity);
    object["message"] = json!(diagnostic.message);
    object["help"] = json!(diagnostic.help);
    if let Some((span, label)) = &diagnostic.related {
        object["related"] = place(Some(span));
        object["related"]["message"] = json!(label);
    }
    object.to_string()
}

fn github(diagnostic: &Diagnostic) -> String {
    let data = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let level = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    };
    let place = diagnostic.span.as_ref().map(|span| {
        let file = data(&span.source.path.display().to_string())
            .replace(':', "%3A")
            .replace(',', "%2C");
        format!(" file={file},line={},col={}", span.line(), span.column())
    });
    let help = diagnostic
        .help
        .as_ref()
        .map(|help| format!("\nhelp: {help}"));
    let text = format!("{}{}", diagnostic.message, help.unwrap_or_default());
    format!("::{level}{}::{}", place.unwrap_or_default(), data(&text))
}
