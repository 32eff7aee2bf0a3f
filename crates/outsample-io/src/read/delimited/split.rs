//! Text to rows of cells.
//!
//! The `csv` crate cannot cut a file into pieces for threads, and lets one stray quote swallow the
//! rows after it.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2, memchr3};
use wide::u8x32;

use crate::read::cells::Cell;
use crate::read::limits::MAX_COLUMNS;
use crate::read::slab::{SLAB_CELLS, Slab};

/// A quote that is not closed within this many bytes is an ordinary character.
pub(super) const LONGEST_QUOTE: usize = 32 << 10;

/// How many bytes are searched at once.
const CHUNK: usize = 64;

/// The rows of a piece of text that starts at the start of one.
pub(super) struct Rows<'a> {
    text: &'a str,
    /// A space stands for any run of spaces.
    separator: u8,
    position: usize,
    line: u32,
}

impl<'a> Rows<'a> {
    pub(super) fn new(text: &'a str, separator: u8, line: u32) -> Self {
        Rows { text, separator, position: 0, line }
    }

    /// Fills `cells` with the next row, stopping just past the limit, and returns its line.
    pub(super) fn next(&mut self, cells: &mut Vec<Cell<'a>>) -> Option<u32> {
        if self.position >= self.text.len() {
            return None;
        }
        cells.clear();
        let line = self.line;
        self.split_quoted(cells);
        self.position = past_line_end(self.text.as_bytes(), self.position);
        self.line += 1;
        Some(line)
    }

    /// Takes the next rows, for as long as they are of one width and need no unquoting. Cells are too
    /// short for a call to `memchr` to pay, so this marks where they end in many bytes at once.
    pub(super) fn next_plain<'s>(&mut self, starts: &'s mut Vec<u32>) -> Option<Plain<'s, 'a>> {
        let (text, separator) = (self.text.get(self.position..)?, self.separator);
        let bytes = text.as_bytes();
        let ends_line = |start: &u32| bytes[*start as usize - 1] == b'\n';
        let (mut from, mut cells, mut line_ends, mut width) = (0, 0, 0, 0);
        while (cells < SLAB_CELLS || width == 0) && cells < MAX_COLUMNS && separator != b' ' {
            // The last few rows of a piece are left to `next`.
            let Some((chunk, [after, ..])) = bytes[from..].split_first_chunk() else { break };
            let marks = Marks::of(chunk, *after, separator);
            if width == 0 && marks.line_ends != 0 {
                let first_row = marks.line_ends ^ (marks.line_ends - 1);
                width = cells + (marks.cell_ends & first_row).count_ones() as usize;
            }
            if starts.len() <= cells + CHUNK {
                starts.resize(2 * (cells + CHUNK), 0);
            }
            // Written four at a time, whether there are so many or not, which spares most branches.
            let mut ends = marks.cell_ends;
            for four in starts[cells + 1..][..CHUNK].as_chunks_mut::<4>().0 {
                for start in four {
                    *start = from as u32 + ends.trailing_zeros() + 1;
                    ends &= ends.wrapping_sub(1);
                }
                if ends == 0 {
                    break;
                }
            }
            cells += marks.cell_ends.count_ones() as usize;
            line_ends += marks.line_ends.count_ones() as usize;
            let whole = line_ends * width;
            let is_ragged = width > 0
                && !((whole..whole + width).contains(&cells) && ends_line(&starts[whole]));
            if marks.is_cut_short || is_ragged {
                break;
            }
            from += CHUNK;
        }
        let all = starts.get(1..=cells)?.chunks_exact(width.max(1)).take(line_ends);
        let mut rows = all.clone().take_while(|row| ends_line(&row[row.len() - 1])).count();
        if rows < line_ends {
            // Some row is of another width, and short ones may have passed for one.
            rows = all.take(rows).take_while(|row| !row[..width - 1].iter().any(ends_line)).count();
        }
        let (starts, lines) = (&starts[..=rows * width], self.line..self.line + rows as u32);
        (self.position, self.line) = (self.position + starts[rows * width] as usize, lines.end);
        (rows > 0).then_some(Plain { text, starts, width, lines })
    }

    fn split_quoted(&mut self, cells: &mut Vec<Cell<'a>>) {
        loop {
            let cell = self.cell();
            if cells.len() <= MAX_COLUMNS && !(self.separator == b' ' && cell.is_empty()) {
                cells.push(cell);
            }
            if self.text.as_bytes().get(self.position) != Some(&self.separator) {
                return;
            }
            self.position += 1;
        }
    }

    /// Reads up to the next separator or line end.
    fn cell(&mut self) -> Cell<'a> {
        let bytes = self.text.as_bytes();
        let start = past_spaces(bytes, self.position, self.separator);
        if bytes.get(start) == Some(&b'"')
            && let Some(close) = closing_quote(bytes, start, self.separator)
        {
            self.position = past_spaces(bytes, close + 1, self.separator);
            let inside = &self.text[start + 1..close];
            if memchr3(b'"', b'\n', b'\r', inside.as_bytes()).is_none() {
                return Cell::trimmed(inside);
            }
            self.line += count_lines(inside.as_bytes());
            return match Cell::trimmed(inside) {
                Cell::Text(text) => Cell::Text(text.replace("\"\"", "\"").into()),
                empty => empty,
            };
        }
        let length = memchr3(self.separator, b'\n', b'\r', &bytes[start..]);
        self.position = length.map_or(bytes.len(), |length| start + length);
        Cell::trimmed(&self.text[start..self.position])
    }
}

/// A bit for each byte of a chunk, as far as its first quote or lone carriage return.
struct Marks {
    cell_ends: u64,
    line_ends: u64,
    is_cut_short: bool,
}

impl Marks {
    #[inline(always)]
    fn of(chunk: &[u8; CHUNK], after: u8, separator: u8) -> Self {
        let halves: [u8x32; 2] = bytemuck::cast(*chunk);
        let is = |byte| {
            let [low, high] = halves.map(|half| half.simd_eq(u8x32::splat(byte)).to_bitmask());
            u64::from(low) | u64::from(high) << 32
        };
        let line_ends = is(b'\n');
        let before_line_ends = line_ends >> 1 | u64::from(after == b'\n') << 63;
        let irregular = is(b'"') | is(b'\r') & !before_line_ends;
        let plain = irregular.wrapping_sub(1) & !irregular;
        Marks {
            cell_ends: (is(separator) | line_ends) & plain,
            line_ends: line_ends & plain,
            is_cut_short: irregular != 0,
        }
    }
}

/// Rows that hold no quote.
pub(super) struct Plain<'s, 'a> {
    text: &'a str,
    /// Where each cell starts, row by row, and then where the next row would.
    starts: &'s [u32],
    width: usize,
    lines: Range<u32>,
}

impl<'a> Slab<'a> for Plain<'_, 'a> {
    fn lines(&self) -> Range<u32> {
        self.lines.clone()
    }

    fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    fn column(&self, column: usize) -> impl Fn(usize) -> Cell<'a> {
        let (text, span) = (self.text, self.spans(column));
        #[inline(always)]
        move |row| Cell::trimmed(&text[span(row)])
    }

    #[inline(always)]
    fn raw(&self, column: usize) -> impl Fn(usize) -> Option<&'a [u8]> {
        let (bytes, span) = (self.text.as_bytes(), self.spans(column));
        #[inline(always)]
        move |row| bytes.get(span(row))
    }
}

impl Plain<'_, '_> {
    /// Gives the place of a column's cell in any row.
    #[inline(always)]
    fn spans(&self, column: usize) -> impl Fn(usize) -> Range<usize> {
        let (bytes, starts, width) = (self.text.as_bytes(), &self.starts[column..], self.width);
        let ends_with_return = move |end: usize| bytes[..end].ends_with(b"\r\n");
        let trims_return = column + 1 == width && ends_with_return(starts[1] as usize);
        #[inline(always)]
        move |row| {
            let (next, start) = (starts[row * width + 1] as usize, starts[row * width] as usize);
            // Trimming would drop the carriage return too, but more slowly.
            start..next - 1 - usize::from(trims_return && ends_with_return(next))
        }
    }
}

#[inline]
fn past_spaces(bytes: &[u8], mut position: usize, separator: u8) -> usize {
    while bytes.get(position) == Some(&b' ') && separator != b' ' {
        position += 1;
    }
    position
}

/// Python's `csv` module on Windows often ends lines with two carriage returns and a line feed.
fn past_line_end(bytes: &[u8], position: usize) -> usize {
    match bytes[position..] {
        [b'\r', b'\r', b'\n', ..] => position + 3,
        [b'\r', b'\n', ..] => position + 2,
        _ => position + 1,
    }
}

pub(super) fn count_lines(bytes: &[u8]) -> u32 {
    let lone = memchr_iter(b'\r', bytes).filter(|&at| past_line_end(bytes, at) == at + 1);
    (memchr_iter(b'\n', bytes).count() + lone.count()) as u32
}

/// The quote that closes the one at `open`, if the two enclose a whole cell and no row of data.
fn closing_quote(bytes: &[u8], open: usize, separator: u8) -> Option<usize> {
    let bytes = &bytes[..bytes.len().min(open + LONGEST_QUOTE)];
    let mut close = open + 1;
    loop {
        close += memchr3(b'"', b'\n', b'\r', &bytes[close..])?;
        let rest = &bytes[close + 1..];
        if bytes[close] != b'"' {
            let next_stop = memchr3(separator, b'\n', b'"', rest).map(|stop| rest[stop]);
            let next_is_row =
                rest.first().is_some_and(u8::is_ascii_digit) && next_stop == Some(separator);
            let is_ditto_mark = bytes[open + 1] == separator;
            if next_is_row || is_ditto_mark {
                return None;
            }
            close += 1;
        } else if rest.first() == Some(&b'"') {
            close += 2;
        } else {
            let next = bytes.get(past_spaces(bytes, close + 1, separator));
            return next.is_none_or(|&next| ends_cell(next, separator)).then_some(close);
        }
    }
}

fn ends_cell(byte: u8, separator: u8) -> bool {
    byte == separator || byte == b'\n' || byte == b'\r'
}

/// The end of the first row that reaches byte `least`, in text that starts at the start of a row.
pub(super) fn row_end(bytes: &[u8], least: usize, separator: u8) -> Option<usize> {
    let mut position = 0;
    loop {
        let from = position.max(least);
        let end = from + memchr2(b'\n', b'\r', bytes.get(from..)?)?;
        while position <= end {
            let Some(quote) = memchr(b'"', &bytes[position..end]).map(|at| position + at) else {
                return Some(past_line_end(bytes, end));
            };
            let before = bytes[..quote].iter().rfind(|&&byte| byte != b' ' || separator == b' ');
            let opens = before.is_none_or(|&byte| ends_cell(byte, separator));
            let close = opens.then(|| closing_quote(bytes, quote, separator)).flatten();
            position = close.unwrap_or(quote) + 1;
        }
    }
}
