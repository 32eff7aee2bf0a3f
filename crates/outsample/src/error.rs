//! The one error type: a place, a cause and a mend.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A result whose error is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// What was at fault, which decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    /// The study: a key, a formula or a setting.
    Study,
    /// The data that the study names.
    Input,
    /// Anything else, such as a full disk.
    Other,
    /// Nothing: the caller asked the work to stop.
    Interrupted,
}

/// A failure, with its place, its cause and how to mend it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Details {
    kind: ErrorKind,
    cause: String,
    place: Option<String>,
    quote: Option<String>,
    mend: Option<String>,
    is_shortage: bool,
}

impl Error {
    fn new(kind: ErrorKind, cause: String) -> Self {
        Error(Box::new(Details {
            kind,
            cause,
            place: None,
            quote: None,
            mend: None,
            is_shortage: false,
        }))
    }

    /// A fault in the study.
    pub fn study(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Study, cause.into())
    }

    /// A fault in the data.
    pub fn input(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, cause.into())
    }

    /// Too little data for one entity. A panel skips it and goes on.
    pub(crate) fn shortage(cause: impl Into<String>) -> Self {
        Self::input(cause).into_shortage()
    }

    pub(crate) fn into_shortage(mut self) -> Self {
        self.0.is_shortage = true;
        self
    }

    /// A fault in neither the study nor the data.
    pub fn other(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Other, cause.into())
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "stopped before the work was done".into())
    }

    /// Names the place, such as `prices.csv, line 7`.
    pub fn at(mut self, place: impl Into<String>) -> Self {
        self.0.place = Some(place.into());
        self
    }

    /// Says what the user can do about it.
    pub fn mend(mut self, mend: impl Into<String>) -> Self {
        self.0.mend = Some(mend.into());
        self
    }

    /// Suggests the known name that `typed` resembles, or else lists the first few.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match closest(typed, known.iter().copied()) {
            Some(name) => self.mend(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None => self.mend(format!("choose from {}", listing(known))),
        }
    }

    /// Shows the line of `text` that holds the bytes `span`, and marks them.
    pub(crate) fn quote(mut self, text: &str, span: Range<usize>) -> Self {
        const CONTEXT: usize = 50;
        let (before, rest) = text.split_at(text.floor_char_boundary(span.start));
        let before = before.rsplit('\n').next().unwrap_or_default();
        let rest = rest.lines().next().unwrap_or_default();
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..];
        let rest = &rest[..rest.floor_char_boundary(2 * CONTEXT)];
        let width = |text: &str| printable(text).chars().count();
        let marks = "^".repeat(width(&rest[..rest.floor_char_boundary(span.len())]).max(1));
        let (before, rest, indent) = (printable(before), printable(rest), width(before));
        self.0.quote = Some(format!("   | {before}{rest}\n   | {:indent$}{marks}", ""));
        self
    }

    /// What was at fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, without the place or the mend.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    pub(crate) fn is_shortage(&self) -> bool {
        self.0.is_shortage
    }

    /// The same failure, said of `subject`, such as an entity.
    pub(crate) fn about(mut self, subject: &str) -> Self {
        if self.kind() != ErrorKind::Interrupted {
            self.0.cause = format!("{subject}: {}", self.0.cause);
        }
        self
    }

    pub(crate) fn without_place(mut self) -> Self {
        self.0.place = None;
        self
    }

    pub(crate) fn has_place(&self) -> bool {
        self.0.place.is_some()
    }

    pub(crate) fn has_quote(&self) -> bool {
        self.0.quote.is_some()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.0.cause))?;
        if let Some(place) = &self.0.place {
            write!(f, "\n  --> {}", printable(place))?;
        }
        if let Some(quote) = &self.0.quote {
            write!(f, "\n{quote}")?;
        }
        if let Some(mend) = &self.0.mend {
            write!(f, "\n  help: {}", printable(mend))?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// The known name that `typed` is most likely a misspelling of.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(100).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        // Jaro-Winkler misses swapped letters in short names, such as SYP for SPY.
        let one_slip = typed.len() > 2 && strsim::osa_distance(&typed, &name) == 1;
        strsim::jaro_winkler(&typed, &name) + f64::from(one_slip)
    };
    known
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(likeness, _)| *likeness > 0.78)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| name)
}

/// Names in backticks, cut short when there are many.
pub(crate) fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 16;
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `text` with its control characters spelt out, so that it cannot drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return text.into();
    }
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}
