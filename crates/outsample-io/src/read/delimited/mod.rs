//! Delimited text as a source of cells.

mod blocks;
mod split;

use std::mem;

use outsample::{Decimal, Error, Result};
use rayon::prelude::*;

use self::blocks::{Block, Blocks};
use self::split::Rows;
use super::cells::{HEAD_CELLS, Row, RowReader, Source, Traits};
use super::input::Input;
use super::layout::Kind;
use super::limits::{MAX_COLUMNS, past_limit};

const BLOCK_BYTES: usize = 2 << 20;
const HEAD_BYTES: usize = 256 << 10;

pub(super) struct Delimited<'a> {
    input: Input<'a>,
    separator: u8,
    /// 2 where the first line only names the separator.
    first_line: u32,
    traits: Traits,
}

impl<'a> Delimited<'a> {
    pub(super) fn open(input: Input<'a>) -> Result<Self> {
        let traits = Traits::new(input.name.clone(), "line");
        let mut file = Delimited { input, separator: b',', first_line: 1, traits };

        let mut start = Block::default();
        file.blocks()?.fill(&mut start, &Block::default(), HEAD_BYTES)?;
        if memchr::memchr(0, start.text.as_bytes()).is_some() {
            return Err(Error::input("the file is not UTF-8 text")
                .at(file.traits.name)
                .mend("save it as CSV UTF-8"));
        }
        match declared_separator(&start.text) {
            Some(separator) => (file.separator, file.first_line) = (separator, 2),
            None => file.separator = likeliest_separator(&start.text),
        }
        // Programs that separate with commas write decimal points.
        file.traits.decimal = (file.separator == b',').then_some(Decimal::Point);
        file.traits.marks_empty_cells = file.separator != b' ';
        let ends = memchr::memchr2_iter(file.separator, b'\n', start.text.as_bytes()).count();
        let density = ends as f64 / start.text.len() as f64;
        file.traits.expected_cells = (1.25 * density * file.input.size as f64) as usize;
        Ok(file)
    }

    fn blocks(&self) -> Result<Blocks<'_>> {
        Ok(Blocks::new(self.input.reader()?, &self.traits, self.separator))
    }

    fn read_piece<R: RowReader>(&self, block: &Block, piece: usize, reader: &R) -> R::Part {
        let (mut rows, mut cells) = (block.rows(piece, self.separator), Vec::new());
        let (mut part, mut starts) = (reader.start(), Vec::new());
        loop {
            if let Some(slab) = rows.next_plain(&mut starts) {
                reader.read_slab(&mut part, &slab);
            } else if let Some(line) = rows.next(&mut cells) {
                reader.read(&mut part, line, &cells);
            } else {
                return part;
            }
        }
    }
}

impl Source for Delimited<'_> {
    fn head(&self, from: u32, count: usize) -> Result<Vec<Row>> {
        let mut blocks = self.blocks()?;
        let (mut block, mut previous) = (Block::default(), Block::default());
        let (mut head, mut cells_held) = (Vec::new(), 0);
        while !blocks.finished {
            blocks.fill(&mut block, &previous, HEAD_BYTES)?;
            for piece in 0..block.pieces.len() {
                let (mut rows, mut cells) = (block.rows(piece, self.separator), Vec::new());
                while let Some(line) = rows.next(&mut cells) {
                    if cells.len() > MAX_COLUMNS {
                        let limit = format!("{MAX_COLUMNS} columns");
                        return Err(past_limit(&limit).at(self.traits.line(line)));
                    }
                    if line >= from.max(self.first_line) {
                        cells_held += cells.len();
                        head.push(Row::new(line, &cells));
                    }
                    if head.len() == count || cells_held > HEAD_CELLS {
                        return Ok(head);
                    }
                }
            }
            mem::swap(&mut block, &mut previous);
        }
        Ok(head)
    }

    fn scan<R: RowReader>(
        &self,
        reader: &R,
        mut merge: impl FnMut(R::Part) -> Result<()> + Send,
    ) -> Result<String> {
        let mut blocks = self.blocks()?;
        blocks.hasher = Some(blake3::Hasher::new());
        let (mut block, mut next) = (Block::default(), Block::default());
        blocks.fill(&mut block, &next, BLOCK_BYTES)?;
        let mut parts = Vec::new();
        if blocks.finished && block.pieces.len() == 1 {
            // Waking the other threads would take longer than the work.
            parts.push(self.read_piece(&block, 0, reader));
            block.pieces.clear();
        }
        // While one block is parsed, the one after it is read and the one before it is merged.
        while !block.pieces.is_empty() {
            let pieces = (0..block.pieces.len()).into_par_iter().with_max_len(1);
            let (filled, (merged, parsed)) = rayon::join(
                || blocks.fill(&mut next, &block, BLOCK_BYTES),
                || {
                    rayon::join(
                        || parts.drain(..).try_for_each(&mut merge),
                        || pieces.map(|piece| self.read_piece(&block, piece, reader)).collect(),
                    )
                },
            );
            merged.and(filled)?;
            parts = parsed;
            mem::swap(&mut block, &mut next);
        }
        parts.into_iter().try_for_each(merge)?;
        Ok(format!("blake3:{}", blocks.hasher.unwrap_or_default().finalize()))
    }

    fn traits(&self) -> &Traits {
        &self.traits
    }
}

/// The separator that Excel's `sep=;` line names.
fn declared_separator(text: &str) -> Option<u8> {
    let (key, rest) = text.trim_start_matches('"').split_at_checked(4)?;
    let separator = *rest.as_bytes().first()?;
    let usable = separator == b'\t' || separator.is_ascii_punctuation() && separator != b'"';
    (key.eq_ignore_ascii_case("sep=") && usable).then_some(separator)
}

/// The first separator that sets a number or a date apart in most rows. Commas come last, since
/// they also occur inside numbers, and spaces serve only where commas set nothing apart.
fn likeliest_separator(text: &str) -> u8 {
    let rows_split_by = |separator: u8| {
        if memchr::memchr(separator, text.as_bytes()).is_none() {
            return 0;
        }
        let (mut rows, mut cells) = (Rows::new(text, separator, 1), Vec::new());
        let splits = std::iter::from_fn(|| {
            rows.next(&mut cells)?;
            let values = cells.iter().filter(|cell| Kind::of(&cell.text(), &[]).is_value());
            let needed = if separator == b' ' { 2 } else { 1 };
            Some(cells.len() > 1 && values.take(needed).count() == needed)
        });
        splits.take(500).filter(|&splits| splits).take(40).count()
    };
    let scores = [b'\t', b';', b'|', b','].map(|separator| (separator, rows_split_by(separator)));
    let best = scores.iter().map(|score| score.1).max().unwrap_or(0);
    if best < 40 && rows_split_by(b' ') > 4 * best {
        return b' ';
    }
    scores.iter().find(|score| 2 * score.1 > best).map_or(b',', |score| score.0)
}
