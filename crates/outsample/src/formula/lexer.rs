//! Cuts a formula into tokens.

use std::ops::Range;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Name(&'a str),
    /// A name in backticks, which is never a function.
    Quoted(&'a str),
    Sign(&'static str),
    End,
}

/// Longer signs come first, so that `<=` is not read as `<`.
const SIGNS: [&str; 17] =
    ["..", "<=", ">=", "==", "!=", "<>", "**", "<", ">", "=", "+", "-", "*", "/", "^", "(", ")"];

pub(super) struct Lexer<'a> {
    pub(super) text: &'a str,
    pub(super) token: Token<'a>,
    /// The bytes of `token`.
    pub(super) span: Range<usize>,
    /// Where the token before it ended.
    pub(super) previous_end: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Result<Self> {
        let mut lexer = Lexer::finished(text);
        lexer.advance()?;
        Ok(lexer)
    }

    /// A lexer that reads nothing, for the errors of a text that needs no parsing.
    pub(super) fn finished(text: &'a str) -> Self {
        Lexer { text, token: Token::End, span: 0..0, previous_end: 0 }
    }

    pub(super) fn error(&self, span: Range<usize>, cause: impl Into<String>) -> Error {
        Error::study(cause).quote(self.text, span)
    }

    /// Passes over `sign` if it comes next.
    pub(super) fn take(&mut self, sign: &'static str) -> Result<bool> {
        let found = self.token == Token::Sign(sign);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    /// Passes over `label=` before an argument, as in `diff(x, n=2)`.
    pub(super) fn take_label(&mut self, label: &str) -> Result<()> {
        let rest = self.text[self.span.end..].trim_start();
        if self.token == Token::Name(label) && rest.starts_with('=') && !rest.starts_with("==") {
            self.advance()?;
            self.advance()?;
        }
        Ok(())
    }

    pub(super) fn advance(&mut self) -> Result<()> {
        self.previous_end = self.span.end;
        let rest = self.text[self.span.end..].trim_start();
        let start = self.text.len() - rest.len();
        let (token, length) = match rest.chars().next() {
            None => (Token::End, 0),
            Some(',') => (Token::Sign(","), 1),
            Some('`') => match rest[1..].split_once('`') {
                Some((name, _)) => (Token::Quoted(name), name.len() + 2),
                None => {
                    let error = self.error(start..start + 1, "this backtick is never closed");
                    return Err(error.mend("end the name with another `"));
                }
            },
            Some(first) if first.is_alphabetic() || first == '_' => {
                let length = rest.find(|c| !is_name_part(c)).unwrap_or(rest.len());
                (Token::Name(&rest[..length]), length)
            }
            Some(first) => match SIGNS.iter().find(|sign| rest.starts_with(**sign)) {
                Some(sign) => (Token::Sign(sign), sign.len()),
                None => number(rest).ok_or_else(|| {
                    self.error(start..start + first.len_utf8(), format!("unexpected `{first}`"))
                        .mend("put a name that holds spaces or signs in backticks: `Adj Close`")
                })?,
            },
        };
        (self.token, self.span) = (token, start..start + length);
        Ok(())
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// `name` as a formula has to spell it.
pub fn spell_name(name: &str) -> String {
    let plain =
        name.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(is_name_part);
    if plain { name.into() } else { format!("`{name}`") }
}

fn number(text: &str) -> Option<(Token<'static>, usize)> {
    let bytes = text.as_bytes();
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let mut end = digits(0);
    if text[end..].starts_with('.') && !text[end..].starts_with("..") {
        end = digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits(exponent) > exponent {
            end = digits(exponent);
        }
    }
    Some((Token::Number(text[..end].parse().ok()?), end))
}
