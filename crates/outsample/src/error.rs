//! The one error type: a place, a cause and a mend.

use std::fmt;

/// A result whose error is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// What was at fault, which decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The study: a key, a formula or a setting.
    Study,
    /// The data that the study names.
    Input,
    /// Anything else, such as a full disk.
    Other,
}

/// A failure, with its place, its cause and how to mend it.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    cause: String,
    place: Option<String>,
    mend: Option<String>,
}

impl Error {
    fn new(kind: ErrorKind, cause: String) -> Self {
        Error(Box::new(Details { kind, cause, place: None, mend: None }))
    }

    /// A fault in the study.
    pub fn study(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Study, cause.into())
    }

    /// A fault in the data.
    pub fn input(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, cause.into())
    }

    /// A fault in neither the study nor the data.
    pub fn other(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Other, cause.into())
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

    /// What was at fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.cause)?;
        if let Some(place) = &self.0.place {
            write!(f, "\n  --> {place}")?;
        }
        if let Some(mend) = &self.0.mend {
            write!(f, "\n  help: {mend}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// The known name that `typed` is most likely a misspelling of.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.78)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}
