//! Simulated tables, and a run whose outputs are kept in memory.

use std::collections::HashMap;
use std::sync::Arc;

use outsample::{
    Cell, Discard, EntityResult, EntityRows, Fitted, Frequency, Learner, Output, Plan, Progress,
    Result, Sink, Stamp, Study, Summary, Sweep, Table, Window,
};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
pub(crate) use rand_xoshiro::Xoshiro256PlusPlus as Random;

pub(crate) fn date(text: &str) -> Stamp {
    text.parse::<jiff::civil::Date>().unwrap().into()
}

pub(crate) fn dates(frequency: Frequency, first: &str, rows: usize) -> Vec<Stamp> {
    (0..rows).map(|row| frequency.after(date(first), row)).collect()
}

pub(crate) fn normals(seed: u64, rows: usize) -> Vec<f64> {
    StandardNormal.sample_iter(Random::seed_from_u64(seed)).take(rows).collect()
}

pub(crate) fn random_walk(seed: u64, rows: usize) -> Vec<f64> {
    let step = |price: &mut f64, shock: f64| {
        *price *= (0.01 * shock).exp();
        Some(*price)
    };
    normals(seed, rows).into_iter().scan(100.0, step).collect()
}

/// Columns on trading days from 2000-01-03.
pub(crate) fn daily<const N: usize>(columns: [(&str, Vec<f64>); N]) -> Table {
    Table::new("data", dates(Frequency::TradingDays, "2000-01-03", columns[0].1.len()), columns)
}

/// A price `P`, a return `r` and the signals `x` and `z`, all independent.
pub(crate) fn market(seed: u64, rows: usize) -> Table {
    let seed = 10 * seed;
    let returns = normals(seed + 1, rows).iter().map(|shock| 0.01 * shock).collect();
    let (x, z) = (normals(seed + 2, rows), normals(seed + 3, rows));
    daily([("P", random_walk(seed, rows)), ("r", returns), ("x", x), ("z", z)])
}

/// A long panel of `parts`, which have the same columns and are sorted by name. An entity's group is
/// the first letter of its name.
pub(crate) fn stacked(parts: &[(impl AsRef<str>, Table)]) -> Table {
    let columns = parts[0].1.columns.iter().map(|column| (column.name.as_str(), Vec::new()));
    let mut panel = Table::new("panel", Vec::new(), columns);
    for (name, part) in parts {
        let (name, rows) = (name.as_ref(), panel.dates.len()..panel.dates.len() + part.dates.len());
        panel.entities.push(EntityRows { name: name.into(), group: Some(name[..1].into()), rows });
        panel.dates.extend(&part.dates);
        panel
            .columns
            .iter_mut()
            .zip(&part.columns)
            .for_each(|(all, own)| all.values.extend(&own.values));
    }
    panel
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// As NumPy's default.
pub(crate) fn quantile(values: &[f64], level: f64) -> f64 {
    let (mut sorted, place) = (values.to_vec(), level * (values.len() - 1) as f64);
    sorted.sort_by(f64::total_cmp);
    let (low, high) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    low + place.fract() * (high - low)
}

pub(crate) fn column<'a>(table: &'a Table, name: &str) -> &'a [f64] {
    &table.columns.iter().find(|column| column.name == name).unwrap().values
}

/// Forecasts the outcome of the nearest training row, jittered by its seed.
struct Neighbour;

struct FittedNeighbour<'a>(&'a Window<'a>, f64);

impl Learner for Neighbour {
    fn fit<'a>(&'a self, window: &'a Window<'a>, seed: u64) -> Result<Box<dyn Fitted + 'a>> {
        Ok(Box::new(FittedNeighbour(window, 1e-9 * normals(seed, 1)[0])))
    }
}

impl Fitted for FittedNeighbour<'_> {
    fn forecast(&mut self, features: &[&[f64]], forecasts: &mut [f64]) -> Result<()> {
        for (row, forecast) in forecasts.iter_mut().enumerate() {
            let columns = || self.0.features().iter().zip(features);
            let distance =
                |pair: usize| columns().map(|(a, b)| (a[pair] - b[row]).abs()).sum::<f64>();
            let nearest =
                (0..self.0.target().len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
            *forecast = self.0.target()[nearest.unwrap()] + self.1;
        }
        Ok(())
    }
}

/// A row of an output, by column. Numbers are spelt so that they read back exactly.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row(HashMap<&'static str, String>);

impl Row {
    pub(crate) fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    pub(crate) fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap()
    }

    pub(crate) fn without(mut self, columns: &[&str]) -> Self {
        self.0.retain(|column, _| !columns.contains(column));
        self
    }
}

#[derive(Default)]
struct Memory(Vec<(Output, Row)>);

impl Sink for Memory {
    fn wants(&self, _: Output) -> bool {
        true
    }

    fn receive(&mut self, plan: &Plan, entities: &[EntityResult]) -> Result<()> {
        let spell = |cell: &Cell<'_>| match cell {
            Cell::Text(text) => text.to_string(),
            Cell::Date(date) => date.to_string(),
            Cell::Count(count) => count.to_string(),
            Cell::Number(number) => format!("{number:e}"),
        };
        for output in Output::ALL {
            let names = || output.columns().iter().map(|(name, _)| *name);
            for piece in output.pieces(plan, entities) {
                piece.rows(|cells| {
                    self.0.push((output, Row(names().zip(cells.iter().map(spell)).collect())))
                });
            }
        }
        Ok(())
    }
}

pub(crate) struct Outcome {
    pub(crate) summary: Summary,
    rows: Vec<(Output, Row)>,
}

impl Outcome {
    pub(crate) fn rows(&self, output: Output) -> Vec<&Row> {
        self.rows.iter().filter(|(of, _)| *of == output).map(|(_, row)| row).collect()
    }

    pub(crate) fn numbers(&self, output: Output, column: &str) -> Vec<f64> {
        self.rows(output).iter().map(|row| row.number(column)).collect()
    }

    /// A column of an output, on the rows whose `key` column holds `value`.
    pub(crate) fn numbers_of(
        &self,
        output: Output,
        (key, value): (&str, &str),
        column: &str,
    ) -> Vec<f64> {
        let rows = self.rows(output).into_iter().filter(|row| row.text(key) == value);
        rows.map(|row| row.number(column)).collect()
    }

    /// A column of one model's forecasts.
    pub(crate) fn of_model(&self, model: &str, column: &str) -> Vec<f64> {
        self.numbers_of(Output::Forecasts, ("model", model), column)
    }

    pub(crate) fn notes(&self) -> String {
        self.summary.data_notes.join("\n")
    }
}

/// Parses a study, which needs no `[[data]]`, and may use the learner `neighbour`.
pub(crate) fn study(text: &str) -> Result<Study> {
    let data = if text.contains("[[data]]") { "" } else { "\n[[data]]\npath = 'data'" };
    let mut study = Study::from_toml(&format!("{text}{data}"), "study.toml")?;
    study.add_learner("neighbour", Arc::new(Neighbour));
    Ok(study)
}

pub(crate) fn try_run(study: &Study, tables: &[Table]) -> Result<Outcome> {
    let mut memory = Memory::default();
    let summary =
        outsample::run(&Plan::new(study, tables)?, tables, &mut memory, &Progress::default())?;
    Ok(Outcome { summary, rows: memory.0 })
}

#[track_caller]
pub(crate) fn run(text: &str, table: &Table) -> Outcome {
    run_all(text, std::slice::from_ref(table))
}

#[track_caller]
pub(crate) fn run_all(text: &str, tables: &[Table]) -> Outcome {
    match study(text).and_then(|study| try_run(&study, tables)) {
        Ok(outcome) => outcome,
        Err(error) => panic!("{error}\n{text}"),
    }
}

/// The message with which a study is refused.
#[track_caller]
pub(crate) fn refusal(text: &str, tables: &[Table]) -> String {
    match study(text).and_then(|study| try_run(&study, tables)) {
        Ok(_) => panic!("this study ran:\n{text}"),
        Err(error) => error.to_string(),
    }
}

/// Equal to within `tolerance` of the larger of the value and 1, with the same values missing.
#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}: lengths");
    for (at, (found, expected)) in found.iter().zip(expected).enumerate() {
        let close = (found - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(
            close || (found.is_nan() && expected.is_nan()),
            "{what}, at {at}: {found} != {expected}"
        );
    }
}

#[track_caller]
pub(crate) fn audit(text: &str, tables: &[Table], draws: usize) -> Summary {
    let plan = Plan::new(&study(text).unwrap(), tables).unwrap();
    outsample::audit(&plan, tables, Some(draws), &mut Discard, &Progress::default()).unwrap()
}

pub(crate) fn try_sweep(text: &str, tables: &[Table], draws: Option<usize>) -> Result<Summary> {
    let sweep = Sweep::new(&study(text)?, tables)?;
    outsample::sweep(&sweep, tables, draws, &mut Discard, &Progress::default())
}

/// An AR(1) process that starts at its first shock.
pub(crate) fn persistent(rho: f64, shocks: Vec<f64>) -> Vec<f64> {
    let next = |x: &mut f64, shock: f64| {
        *x = rho * *x + shock;
        Some(*x)
    };
    shocks.into_iter().scan(0.0, next).collect()
}

pub(crate) fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
