//! Things in a file that are worth a note: gaps, and jumps that look like unadjusted splits.

use std::ops::Range;

use super::Frequency;
use super::spelling::{Anchor, Spelling};
use crate::{Dating, RowDate, Stamp, Table, count};

/// Longer than any market's holidays, China's Golden Week included.
const GAP_DAYS: i64 = 11;
/// Shares after a split for each one before.
const SPLITS: [f64; 14] =
    [1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 10.0, 15.0, 20.0, 25.0, 50.0, 100.0];

impl Table {
    /// How often its rows come.
    pub fn frequency(&self) -> Frequency {
        self.spelling().frequency
    }

    /// Whether its dates stand for periods, so that joining it needs `known_after`.
    pub fn needs_known_after(&self) -> bool {
        self.spelling().names_periods()
    }

    /// Whether its weekly or slower rows are dated on their periods' first days. Other files can
    /// be joined to such a clock only with `dated`.
    pub fn dated_on_first_days(&self) -> bool {
        self.spelling().anchor == Anchor::FirstDay
    }

    /// Notes on the gaps in its dates, and on jumps in one column.
    pub fn observations(&self, column: usize) -> Vec<String> {
        let (column, rows) = (&self.columns[column], self.longest_history());
        let dates = &self.dates[rows.clone()];
        let jumps = splits(&column.name, dates, &column.values[rows], self.dating);
        gaps(dates, self.spelling()).into_iter().chain(jumps).collect()
    }

    /// About how many rows an entity has.
    pub(crate) fn typical_rows(&self) -> usize {
        self.dates.len() / self.entities.len().max(1)
    }

    fn spelling(&self) -> Spelling {
        Spelling::of(&self.dates[self.longest_history()], self.dating)
    }

    /// The rows that speak for the table: in a panel, those of the entity that has most.
    fn longest_history(&self) -> Range<usize> {
        let longest = self.entities.iter().map(|it| it.rows.clone()).max_by_key(Range::len);
        longest.unwrap_or(0..self.dates.len())
    }
}

pub(super) fn gaps(dates: &[Stamp], spelling: Spelling) -> Option<String> {
    if spelling.is_unbroken {
        return None;
    }
    let is_gap = |pair: &&[Stamp]| match spelling.frequency {
        Frequency::Rows | Frequency::Irregular(_) => false,
        slow @ (Frequency::Weeks(_) | Frequency::Months(_)) => slow.skipped(pair[0], pair[1]) > 0,
        _ => pair[1] > pair[0].plus_days(GAP_DAYS),
    };
    let gaps = || dates.windows(2).filter(is_gap);
    let longest = gaps().max_by_key(|pair| pair[1].micros() - pair[0].micros())?;
    let [from, to] = [longest[0], longest[1]].map(|date| RowDate(date, spelling.dating));
    Some(format!(
        "The dates have {}, the longest from {from} to {to}.",
        count(gaps().count(), "gap")
    ))
}

pub(super) fn splits(
    name: &str,
    dates: &[Stamp],
    values: &[f64],
    dating: Dating,
) -> Option<String> {
    if values.iter().any(|&value| value <= 0.0) {
        return None;
    }
    let prices = || values.iter().enumerate().filter(|(_, price)| !price.is_nan());
    let changes = || prices().zip(prices().skip(1)).map(|((_, old), (row, new))| (row, new / old));
    let split_of = |ratio: f64| {
        let size = ratio.max(1.0 / ratio);
        SPLITS.into_iter().find(|split| (size / split - 1.0).abs() < 0.06)
    };
    // Volumes and rates near zero halve and double as a matter of course.
    let stands_out = |row: usize, ratio: f64| {
        let nearby = &values[row.saturating_sub(20)..values.len().min(row + 20)];
        let moves = nearby.windows(2).map(|pair| (pair[1] / pair[0]).ln().abs());
        moves.filter(|size| *size > ratio.ln().abs() / 3.0).count() <= 1
    };
    // A share costs more than this on one side of its split. An interest rate that halves does not.
    let is_dear = |row: usize, ratio: f64| values[row].max(values[row] / ratio) >= 2.0;
    let mut suspects = changes()
        .filter(|&(row, ratio)| !(1.0 / 1.4..=1.4).contains(&ratio) && is_dear(row, ratio))
        .filter_map(|(row, ratio)| Some((row, ratio, split_of(ratio)?)))
        .filter(|it| stands_out(it.0, it.1));
    let (row, ratio, split) = suspects.next()?;
    let split = match (split, ratio < 1.0) {
        (1.5, true) => "3-for-2 split".into(),
        (1.5, false) => "2-for-3 reverse split".into(),
        (_, true) => format!("{split}-for-1 split"),
        (_, false) => format!("1-for-{split} reverse split"),
    };
    let more = match suspects.count() {
        0 => String::new(),
        more => format!(", and has {} like it", count(more, "later jump")),
    };
    Some(format!(
        "`{name}` jumps by {:+.0}% on {}{more}. If that is an unadjusted {split}, use adjusted prices.",
        100.0 * (ratio - 1.0),
        RowDate(dates[row], dating)
    ))
}
