//! Long panels: rows that each name their entity.
//!
//! A panel has many rows but few names and dates, so each is kept once, and a row holds two indices.

use std::collections::HashSet;
use std::mem;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use outsample::{Column, EntityRows, Error, Result, Stamp};
use rayon::prelude::*;

use super::cells::{Cell, Row, RowReader, Source, Traits, excerpt};
use super::date::Written;
use super::dating::Dates;
use super::gather::{Rows, room_for};
use super::labels::Labels;
use super::layout::Layout;
use super::order::{Repeats, pick_rows, picked};
use super::roster::{Member, Roster};

#[derive(Default)]
pub(super) struct Panel {
    entities: Roster,
    groups: IndexSet<Box<str>, RandomState>,
    /// Each with the first line that has it.
    dates: IndexMap<Written, u32, RandomState>,
    entity_of: Vec<u32>,
    /// An index into the dates; in a file with none, the row's place among its entity's.
    date_of: Vec<u32>,
}

impl Panel {
    pub(super) fn new(rows: usize) -> Self {
        Panel { entity_of: room_for(rows), date_of: room_for(rows), ..Panel::default() }
    }

    /// Adds the rows that follow those added so far.
    pub(super) fn add(
        &mut self,
        labels: &Labels,
        rows: &Rows,
        layout: &Layout,
        traits: &Traits,
    ) -> Result<()> {
        // Dates mostly come round in turn, so a guess spares nearly every look-up.
        let mut next = 0;
        self.date_of.extend(rows.dates.iter().enumerate().map(|(row, date)| {
            next = if next == self.dates.len() { 0 } else { next };
            if self.dates.get_index(next).is_none_or(|(known, _)| known != date) {
                let entry = self.dates.entry(*date);
                next = entry.index();
                entry.or_insert_with(|| rows.lines.of(row));
            }
            next += 1;
            next as u32 - 1
        }));
        let mut row = 0;
        for (name, group, length) in labels.runs() {
            let entity = self.entities.place(name);
            let member = &mut self.entities.members[entity];
            match member.group {
                _ if group.is_empty() => {}
                Some((known, _)) if *self.groups[known as usize] == *group => {}
                Some((known, line)) => {
                    let column = layout.labels.as_ref().and_then(|labels| labels.group);
                    let column = column.and_then(|column| layout.header.names.get(column));
                    let place = traits.cell(rows.lines.of(row), column.map_or("", String::as_str));
                    let known = &self.groups[known as usize];
                    return Err(two_groups(name, group, known, &traits.numbered(line)).at(place));
                }
                None => {
                    let index = self.groups.get_index_of(group);
                    let index = index.unwrap_or_else(|| self.groups.insert_full(group.into()).0);
                    member.group = Some((index as u32, rows.lines.of(row)));
                }
            }
            if rows.dates.is_empty() {
                self.date_of.extend(member.rows..member.rows + length as u32);
            }
            member.rows += length as u32;
            self.entity_of.extend(std::iter::repeat_n(entity as u32, length));
            row += length;
        }
        Ok(())
    }

    /// Each date once. The methods below take the stamps that these turn out to be.
    pub(super) fn dates(&self) -> Vec<Written> {
        self.dates.keys().copied().collect()
    }

    pub(super) fn line_of_date(&self, date: usize) -> u32 {
        self.dates[date]
    }

    pub(super) fn most_rows(&self) -> usize {
        self.entities.members.iter().map(|member| member.rows as usize).max().unwrap_or(0)
    }

    /// A row's entity and stamp.
    pub(super) fn key(&self, row: usize, stamps: &[Stamp]) -> (u32, Stamp) {
        (self.entity_of[row], stamps[self.date_of[row] as usize])
    }

    /// The stamps of each of the first thousand entities.
    pub(super) fn sample(&self, stamps: &[Stamp]) -> Vec<Vec<Stamp>> {
        let mut series = vec![Vec::new(); self.entities.members.len().min(1000)];
        for (entity, stamp) in (0..self.entity_of.len()).map(|row| self.key(row, stamps)) {
            series.get_mut(entity as usize).into_iter().for_each(|series| series.push(stamp));
        }
        series
    }

    /// Sorts the rows by entity and date, without those in `dropped`, and merges those that share
    /// both. `dates` then holds one date for each row.
    pub(super) fn arrange(
        self,
        dates: &mut Dates,
        columns: &mut [Column],
        dropped: &[usize],
        repeats: &mut Repeats,
    ) -> Result<Vec<EntityRows>> {
        let Panel { entities, groups, entity_of, date_of, .. } = self;
        let mut calendar = dates.stamps.clone();
        calendar.sort_unstable();
        calendar.dedup();
        let rank = |stamp| calendar.partition_point(|other| other < stamp) as u64;
        let ranks: Vec<u64> = dates.stamps.iter().map(rank).collect();
        let entity_rows = |member: Member, rows| EntityRows {
            name: member.name.into(),
            group: member.group.map(|(group, _)| groups[group as usize].to_string()),
            rows,
        };

        let places = entity_of.iter().zip(&date_of);
        let places = places.map(|(&entity, &date)| u64::from(entity) << 32 | ranks[date as usize]);
        if dropped.is_empty() && entities.is_sorted() && places.is_sorted_by(|a, b| a < b) {
            drop(entity_of);
            dates.pick(&date_of, |&at| at as usize);
            let mut end = 0;
            let in_turn = |member: Member| {
                let rows = end..end + member.rows as usize;
                end = rows.end;
                entity_rows(member, rows)
            };
            return Ok(entities.members.into_iter().map(in_turn).collect());
        }

        let is_timed = !dates.local_times.is_empty();
        let local_times = is_timed.then(|| picked(&dates.local_times, &date_of, |&at| at as usize));
        let mut members: Vec<_> = entities.members.into_iter().zip(0_u32..).collect();
        dropped.iter().for_each(|&row| members[entity_of[row] as usize].0.rows -= 1);
        members.par_sort_unstable_by(|a, b| a.0.name.cmp(&b.0.name));
        let (mut next, mut total) = (vec![0; members.len()], 0);
        for (member, entity) in &members {
            next[*entity as usize] = total;
            total += member.rows;
        }
        // A key is the rank of a row's date above its place in the file, so keys sort as rows should.
        let mut keys = vec![0_u64; total as usize];
        let mut dropped = dropped.iter().peekable();
        for (row, (entity, date)) in entity_of.into_iter().zip(date_of).enumerate() {
            if dropped.next_if_eq(&&row).is_none() {
                keys[next[entity as usize] as usize] = ranks[date as usize] << 32 | row as u64;
                next[entity as usize] += 1;
            }
        }
        let mut rest = keys.as_mut_slice();
        let own_keys = |(member, _): &(Member, _)| {
            let own;
            (own, rest) = mem::take(&mut rest).split_at_mut(member.rows as usize);
            own
        };
        let by_entity: Vec<&mut [u64]> = members.iter().map(own_keys).collect();
        by_entity.into_par_iter().for_each(|keys| keys.sort_unstable());

        let stamp = |key: u64| calendar[(key >> 32) as usize];
        let (mut read, mut kept) = (0, 0);
        let mut entities = Vec::with_capacity(members.len());
        for (member, _) in members {
            let (start, end) = (kept, read + member.rows as usize);
            while read < end {
                let mut key = keys[read];
                let same = keys[read..end].iter().take_while(|&&k| k >> 32 == key >> 32).count();
                if same > 1 {
                    let rows: Vec<u32> = keys[read..][..same].iter().map(|&k| k as u32).collect();
                    let which = || match &*member.name {
                        "" => format!("dated {}", stamp(key)),
                        name => format!("of `{}` dated {}", excerpt(name), stamp(key)),
                    };
                    key = key >> 32 << 32 | u64::from(repeats.merge(&rows, columns, which)?);
                }
                keys[kept] = key;
                (read, kept) = (read + same, kept + 1);
            }
            entities.push(entity_rows(member, start..kept));
        }
        keys.truncate(kept);
        if !keys.iter().enumerate().all(|(row, &key)| key as u32 as usize == row)
            || columns.iter().any(|column| column.values.len() > kept)
        {
            pick_rows(columns, &keys, |key| *key as u32 as usize);
        }
        dates.local_times =
            local_times.map_or(Vec::new(), |all| picked(&all, &keys, |key| *key as u32 as usize));
        dates.stamps = keys.into_iter().map(stamp).collect();
        Ok(entities)
    }
}

fn two_groups(entity: &str, here: &str, there: &str, line: &str) -> Error {
    let entity =
        if entity.is_empty() { "the file".into() } else { format!("`{}`", excerpt(entity)) };
    let (here, there) = (excerpt(here), excerpt(there));
    Error::input(format!("{entity} is in two groups: `{here}` here, and `{there}` on {line}"))
        .mend("give each entity one group, or remove `group` from the file's [[data]] section")
}

/// How to read a file as a panel, if a column of names or codes tells apart the rows on `lines`,
/// which share a date.
pub(super) fn advice(source: &impl Source, layout: &Layout, lines: &[u32]) -> Option<String> {
    struct Picker<'a>(&'a [u32]);

    impl RowReader for Picker<'_> {
        type Part = Vec<Row>;

        fn start(&self) -> Vec<Row> {
            Vec::new()
        }

        fn read(&self, part: &mut Vec<Row>, line: u32, cells: &[Cell]) {
            part.extend(self.0.binary_search(&line).ok().map(|_| Row::new(line, cells)));
        }
    }

    let mut rows = Vec::new();
    let keep = |mut part: Vec<Row>| {
        rows.append(&mut part);
        Ok(())
    };
    source.scan(&Picker(&lines[..lines.len().min(1000)]), keep).ok()?;
    let distinct = |column| rows.iter().map(|row| row.at(column)).collect::<HashSet<_>>().len();
    let is_code = |column: &&usize| {
        rows.iter().all(|row| row.at(**column).bytes().all(|byte| byte.is_ascii_digit()))
    };
    // Codes come before the values.
    let code = layout.numeric.split_last()?.1.first().filter(is_code);
    let names = layout.textual.iter().map(|text| text.0).chain(code.copied());
    let best = names.rev().max_by_key(|&column| distinct(column))?;
    let name = &layout.header.names[best];
    (distinct(best) > 1 && 10 * distinct(best) >= 6 * rows.len()).then(|| {
        format!(
            "if each {name} is a series of its own, set `entity = {name:?}` in the file's [[data]] \
             section; otherwise `repeated = \"first\"` or `\"last\"` keeps one row for each date"
        )
    })
}
