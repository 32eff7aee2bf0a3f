//! The time zones of a file's columns.
//!
//! Parquet keeps instants in UTC, in which midnight in Tokyo falls on the day before. The zone is
//! only in the Arrow schema that writers attach: a FlatBuffer, of which three fields are needed.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};

/// The zone of each column that has one, by the column's name.
pub(super) fn zones(schema: &str) -> Option<HashMap<String, String>> {
    const TIMESTAMP: u8 = 10;
    let bytes = BASE64_STANDARD.decode(schema).ok()?;
    // The message follows its length, and in newer files a marker before that.
    let buffer = Flat(bytes.get(if bytes.starts_with(&[0xff; 4]) { 8 } else { 4 }..)?);
    let schema = buffer.child(buffer.follow(0)?, 2)?;
    let fields = buffer.child(schema, 1)?;
    let places =
        (0..buffer.number(fields)? as usize).map_while(|n| buffer.follow(fields + 4 + 4 * n));
    let zone = |field: usize| {
        buffer.0.get(buffer.slot(field, 2)?).filter(|kind| **kind == TIMESTAMP)?;
        let zone = buffer.text(buffer.child(buffer.child(field, 3)?, 1)?)?;
        Some((buffer.text(buffer.child(field, 0)?)?, zone))
    };
    Some(places.filter_map(zone).collect())
}

struct Flat<'a>(&'a [u8]);

impl Flat<'_> {
    fn bytes<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.0.get(at..)?.first_chunk().copied()
    }

    fn number(&self, at: usize) -> Option<u32> {
        self.bytes(at).map(u32::from_le_bytes)
    }

    fn follow(&self, at: usize) -> Option<usize> {
        at.checked_add(self.number(at)? as usize)
    }

    /// Where a table keeps one of its fields, if it has it.
    fn slot(&self, table: usize, field: usize) -> Option<usize> {
        let short = |at| self.bytes(at).map(u16::from_le_bytes).map(usize::from);
        let index = table.checked_add_signed(-(self.number(table)? as i32 as isize))?;
        let entry = 4 + 2 * field;
        let offset = if entry < short(index)? { short(index + entry)? } else { 0 };
        (offset > 0).then_some(table + offset)
    }

    fn child(&self, table: usize, field: usize) -> Option<usize> {
        self.follow(self.slot(table, field)?)
    }

    fn text(&self, at: usize) -> Option<String> {
        let length = self.number(at).filter(|&length| length < 1000)? as usize;
        String::from_utf8(self.0.get(at + 4..)?.get(..length)?.to_vec()).ok()
    }
}
