//! Which column of a file a starter study uses, and what it seems to hold.

use outsample::{Column, Error, Frequency, Result, Table};

/// What a column seems to hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Prices,
    Returns { in_percent: bool },
    Levels,
}

/// How the header of a price ends, best first: only adjusted prices allow for dividends and splits.
#[rustfmt::skip]
const PRICE_ENDINGS: [&[&str]; 3] = [
    &["adjclose", "adjustedclose", "closeadj", "closeadjusted", "adjusted", "adjprice", "adjustedprice"],
    &["close", "last", "último", "ultimo", "cierre", "dernier", "clôture", "schluss", "zuletzt", "chiusura", "fechamento"],
    &["price", "index", "nav", "settle", "kurs", "precio", "prix", "prezzo", "preço"],
];

/// Rates and spreads, which are positive and wander as prices do, stay below this.
const HIGHEST_RATE: f64 = 20.0;

/// The file's best price, or else its first well-filled column that moves and is no mere counter.
pub(super) fn column(table: &Table) -> Result<(&Column, Holds)> {
    let shapes = table.columns.iter().filter_map(|it| Some((it, Shape::of(&it.values)?)));
    let shapes: Vec<(&Column, Shape)> = shapes.collect();
    let most = shapes.iter().map(|(_, shape)| shape.count).max().unwrap_or_default();
    // Crude oil has closed below zero, and is a price all the same.
    let prices = shapes.iter().filter(|(_, shape)| {
        shape.negative < 0.05 && !shape.is_counter && shape.count * 10 >= most
    });
    let ranked = prices.filter_map(|(column, _)| Some((price_rank(&column.name)?, *column)));
    if let Some((_, price)) = ranked.min_by_key(|(rank, _)| *rank) {
        return Ok((price, Holds::Prices));
    }
    let best = shapes.iter().min_by_key(|(_, shape)| (shape.is_counter, shape.count * 2 < most));
    let best = best.map(|(column, shape)| (*column, shape.holds(table.frequency())));
    best.ok_or_else(|| {
        Error::input("no column holds numbers that change from row to row")
            .at(&table.name)
            .mend("see how the file is read, with `outsample inspect`")
    })
}

/// A ticker may stand before the ending or after it: `TSLAclose`, `Adj Close TSLA`.
fn price_rank(header: &str) -> Option<usize> {
    let words: Vec<&str> = words(header).collect();
    let before_ticker = words.split_last().filter(|(last, _)| is_ticker(last)).map(|(_, it)| it);
    let spellings = [words.concat(), before_ticker.unwrap_or_default().concat()];
    let spellings = spellings.map(|spelling| spelling.to_lowercase());
    let fits = |ending: &&str| spellings.iter().any(|spelling| spelling.ends_with(ending));
    PRICE_ENDINGS.iter().position(|endings| endings.iter().any(fits))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_ticker(word: &str) -> bool {
    let is_capital_or_digit = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit();
    word.len() > 1 && word.starts_with(char::is_alphabetic) && word.chars().all(is_capital_or_digit)
}

/// A plain name for a column: a ticker from its header or its file's name, or that name's first word.
pub(super) fn short_name(header: &str, stem: &str) -> String {
    let in_header = words(header).find(|word| is_ticker(word) && price_rank(header).is_some());
    let ticker = in_header.filter(|it| price_rank(it).is_none() && *it != "ADJ" && *it != "PX");
    let first = || words(stem).find(|word| word.starts_with(char::is_alphabetic));
    ticker.or(words(stem).find(|word| is_ticker(word))).or_else(first).unwrap_or("X").into()
}

struct Shape {
    count: usize,
    mean: f64,
    lowest: f64,
    /// The share of values below zero.
    negative: f64,
    /// The mean squared step over twice the variance: near 0 for a walk, and 1 for noise.
    roughness: f64,
    /// Whole numbers that mostly stay or rise by one: a row number, a year or a month.
    is_counter: bool,
}

impl Shape {
    /// None for a column that is empty or constant.
    fn of(values: &[f64]) -> Option<Self> {
        let values = || values.iter().copied().filter(|value| !value.is_nan());
        let steps = || values().zip(values().skip(1)).map(|(before, value)| value - before);
        let count = values().count();
        let share = |sum: f64| sum / count as f64;
        let mean = share(values().sum());
        let spread: f64 = values().map(|value| (value - mean).powi(2)).sum();
        let small_steps = steps().filter(|&step| step == 0.0 || step == 1.0).count();
        steps().any(|step| step != 0.0).then(|| Shape {
            count,
            mean,
            lowest: values().fold(f64::INFINITY, f64::min),
            negative: share(values().filter(|&value| value < 0.0).count() as f64),
            roughness: steps().map(|step| step * step).sum::<f64>() / (2.0 * spread),
            is_counter: values().all(|value| value.fract() == 0.0)
                && share(small_steps as f64) > 0.7,
        })
    }

    fn holds(&self, frequency: Frequency) -> Holds {
        let may_be_traded = !matches!(frequency, Frequency::Months(_) | Frequency::Rows);
        if (0.2..0.8).contains(&self.negative) && self.roughness > 0.5 {
            Holds::Returns { in_percent: self.lowest < -1.0 }
        } else if may_be_traded
            && self.negative == 0.0
            && self.roughness < 0.05
            && self.mean > HIGHEST_RATE
        {
            Holds::Prices
        } else {
            Holds::Levels
        }
    }
}
