//! A file's text, a block of whole rows at a time, so that a large file is never held in memory.

use std::io::Read;
use std::ops::Range;

use outsample::{Error, Result};

use super::split::{LONGEST_QUOTE, Rows, count_lines, row_end};
use crate::read::cells::Traits;
use crate::read::input::cannot_read;
use crate::read::limits::{MAX_LINE_BYTES, MAX_ROWS, past_limit};

/// The work of one thread at a time.
const PIECE_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(super) struct Block {
    pub text: String,
    /// Runs of whole rows, each with its first line. Text past the last starts the next block.
    pub pieces: Vec<(Range<usize>, u32)>,
}

impl Block {
    pub(super) fn rows(&self, piece: usize, separator: u8) -> Rows<'_> {
        let (range, line) = &self.pieces[piece];
        Rows::new(&self.text[range.clone()], separator, *line)
    }
}

pub(super) struct Blocks<'a> {
    input: Box<dyn Read + Send + 'a>,
    traits: &'a Traits,
    separator: u8,
    decoder: encoding_rs::Decoder,
    bytes: Vec<u8>,
    line: u32,
    pub hasher: Option<blake3::Hasher>,
    pub finished: bool,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(input: Box<dyn Read + Send + 'a>, traits: &'a Traits, separator: u8) -> Self {
        Blocks {
            input,
            traits,
            separator,
            // A byte-order mark switches this to UTF-16. Malformed bytes become U+FFFD, which no
            // number or date can hold.
            decoder: encoding_rs::UTF_8.new_decoder(),
            bytes: Vec::new(),
            line: 1,
            hasher: None,
            finished: false,
        }
    }

    /// Fills `block` with the rows that follow `previous`, reading about `size` bytes. It has no
    /// pieces once the file is used up.
    pub(super) fn fill(&mut self, block: &mut Block, previous: &Block, size: usize) -> Result<()> {
        block.pieces.clear();
        block.text.clear();
        block.text.push_str(&previous.text[previous.pieces.last().map_or(0, |last| last.0.end)..]);
        while block.pieces.is_empty() && !self.finished {
            if block.text.len() > MAX_LINE_BYTES {
                return Err(self.past_limit(format!("{} MB in a line", MAX_LINE_BYTES >> 20)));
            }
            let size = size.max(block.text.len());
            self.decode(&mut block.text, size)?;
            self.cut(block)?;
        }
        Ok(())
    }

    fn decode(&mut self, text: &mut String, size: usize) -> Result<()> {
        self.bytes.clear();
        let read = self.input.by_ref().take(size as u64).read_to_end(&mut self.bytes);
        self.finished = read.map_err(|error| cannot_read(&self.traits.name, &error))? < size;
        if let Some(hasher) = &mut self.hasher {
            hasher.update(&self.bytes);
        }
        let mut rest = self.bytes.as_slice();
        loop {
            text.reserve(rest.len() + 16);
            let (result, used, _) = self.decoder.decode_to_string(rest, text, self.finished);
            if result == encoding_rs::CoderResult::InputEmpty {
                return Ok(());
            }
            rest = &rest[used..];
        }
    }

    fn cut(&mut self, block: &mut Block) -> Result<()> {
        let bytes = block.text.as_bytes();
        let mut start = 0;
        while start < bytes.len() {
            let end = match row_end(&bytes[start..], PIECE_BYTES, self.separator) {
                // Nearer the end, a quote might yet be closed by text that is still to come.
                Some(length) if start + length + LONGEST_QUOTE < bytes.len() => start + length,
                _ if self.finished => bytes.len(),
                _ => break,
            };
            block.pieces.push((start..end, self.line));
            self.line += count_lines(&bytes[start..end]);
            if self.line > MAX_ROWS {
                return Err(self.past_limit(format!("{MAX_ROWS} lines")));
            }
            start = end;
        }
        Ok(())
    }

    fn past_limit(&self, limit: String) -> Error {
        past_limit(&limit).at(self.traits.line(self.line))
    }
}
