//! A sweep's own tables, whose first columns are its parameters.

use toml::Value;

use super::{Cell, CellType};
use crate::summary::{CellScores, Measures, Parameter, Swept, Term};

/// A table whose columns depend on the study.
pub struct SweepTable<'a> {
    /// The name of its file or sheet.
    pub name: &'static str,
    /// Its headers, and the kind of cell below each. Any cell may be NaN, for empty.
    pub columns: Vec<(String, CellType)>,
    swept: &'a Swept,
    /// For each parameter whose values are not all numbers, how each is spelt.
    spellings: Vec<Option<Vec<String>>>,
}

type Column<T> = (&'static str, CellType, for<'a> fn(&'a T) -> Cell<'a>);

const EMPTY: Cell<'static> = Cell::Number(f64::NAN);

use Cell::{Count, Number, Text};

#[rustfmt::skip]
const SCORES: &[Column<CellScores>] = &[
    ("model", CellType::Text, |it| Text(&it.name)),
    ("n", CellType::Count, |it| Count(it.scores.n)),
    ("r2_oos", CellType::Number, |it| Number(it.scores.r2_oos)),
    ("corr2", CellType::Number, |it| Number(it.scores.corr2)),
    ("rmse", CellType::Number, |it| Number(it.scores.rmse)),
    ("mae", CellType::Number, |it| Number(it.scores.mae)),
    ("mean_residual", CellType::Number, |it| Number(it.scores.mean_residual)),
    ("share_above", CellType::Number, |it| Number(it.scores.share_above)),
    ("hits", CellType::Count, |it| Count(it.scores.hits)),
    ("scaled_rmse", CellType::Number, |it| Number(it.scores.scaled_rmse)),
    ("smape", CellType::Number, |it| Number(it.scores.smape)),
    ("mase", CellType::Number, |it| Number(it.scores.mase)),
    ("sharpe", CellType::Number, |it| traded(it, |it| it.sharpe)),
    ("cagr", CellType::Number, |it| traded(it, |it| it.cagr)),
    ("max_drawdown", CellType::Number, |it| traded(it, |it| it.max_drawdown)),
    ("turnover", CellType::Number, |it| traded(it, |it| it.turnover)),
    ("n_common", CellType::Count, |it| Count(it.n_common)),
    ("r2_oos_common", CellType::Number, |it| Number(it.r2_oos_common)),
    ("rank", CellType::Count, |it| it.rank.map_or(EMPTY, Count)),
    ("note", CellType::Text, |it| it.mark.map_or(EMPTY, Text)),
];

const TERMS: &[Column<Term>] = &[
    ("term", CellType::Text, |it| Text(&it.name)),
    ("estimate", CellType::Number, |it| Number(it.estimate)),
    ("std_error", CellType::Number, |it| Number(it.std_error)),
    ("t", CellType::Number, |it| Number(it.t)),
    ("p", CellType::Number, |it| Number(it.p)),
    ("std_error_classic", CellType::Number, |it| Number(it.std_error_classic)),
    ("t_classic", CellType::Number, |it| Number(it.t_classic)),
    ("p_classic", CellType::Number, |it| Number(it.p_classic)),
];

fn traded(row: &CellScores, measure: fn(&Measures) -> f64) -> Cell<'static> {
    row.strategy.as_deref().map_or(EMPTY, |it| Number(measure(it)))
}

fn headers<T>(columns: &[Column<T>]) -> impl Iterator<Item = (&'static str, CellType)> {
    columns.iter().map(|column| (column.0, column.1))
}

impl Swept {
    /// `sweep`, with a row for each cell and model, and one for each cell that could not run.
    pub fn scores_table(&self) -> SweepTable<'_> {
        self.table("sweep", headers(SCORES).chain([("error", CellType::Text)]).collect())
    }

    /// `sweep_terms`, with each cell's in-sample regressions. A panel has none.
    pub fn terms_table(&self) -> Option<SweepTable<'_>> {
        use CellType::{Count, Number, Text};
        let fit = [("model", Text), ("step", Count), ("pairs", Count), ("r2", Number)];
        let has_terms = self.rows.iter().any(|row| !row.in_sample.is_empty());
        has_terms
            .then(|| self.table("sweep_terms", fit.into_iter().chain(headers(TERMS)).collect()))
    }

    fn table(&self, name: &'static str, own: Vec<(&str, CellType)>) -> SweepTable<'_> {
        let is_count = |value: &Value| value.as_integer().is_some_and(|it| it >= 0);
        let is_number = |value: &Value| value.is_integer() || value.is_float();
        let (mut columns, mut spellings) = (Vec::new(), Vec::new());
        for Parameter { name, values, .. } in &self.parameters {
            let kind = match (values.iter().all(is_count), values.iter().all(is_number)) {
                (true, _) => CellType::Count,
                (_, true) => CellType::Number,
                _ => CellType::Text,
            };
            let is_taken = own.iter().any(|(header, _)| header == name);
            columns
                .push((if is_taken { format!("parameters.{name}") } else { name.clone() }, kind));
            spellings.push(
                (kind == CellType::Text).then(|| values.iter().map(Parameter::spell).collect()),
            );
        }
        columns.extend(own.into_iter().map(|(header, kind)| (header.into(), kind)));
        SweepTable { name, columns, swept: self, spellings }
    }
}

impl SweepTable<'_> {
    /// Its rows, in the order of the cells.
    pub fn rows(&self) -> Vec<Vec<Cell<'_>>> {
        let mut rows: Vec<(usize, Vec<Cell<'_>>)> = Vec::new();
        if self.name == "sweep" {
            for row in &self.swept.rows {
                let scores = SCORES.iter().map(|column| column.2(row));
                rows.push(self.row(row.cell, scores.chain([EMPTY])));
            }
            for failure in &self.swept.failures {
                let cells = || SCORES.iter().map(|_| EMPTY).chain([Text(&failure.reason)]);
                rows.extend(failure.cells.iter().map(|&cell| self.row(cell, cells())));
            }
            rows.sort_by_key(|(cell, _)| *cell);
        } else {
            for row in &self.swept.rows {
                for (step, fit) in &row.in_sample {
                    let head = [Text(&row.name), Count(*step), Count(fit.n), Number(fit.r2)];
                    rows.extend(fit.terms.iter().map(|term| {
                        self.row(
                            row.cell,
                            head.into_iter().chain(TERMS.iter().map(|column| column.2(term))),
                        )
                    }));
                }
            }
        }
        rows.into_iter().map(|(_, cells)| cells).collect()
    }

    fn row<'a>(
        &'a self,
        cell: usize,
        rest: impl Iterator<Item = Cell<'a>>,
    ) -> (usize, Vec<Cell<'a>>) {
        let value = |(at, parameter): (usize, &Parameter)| match (
            &self.spellings[at],
            parameter.value(cell),
            self.columns[at].1,
        ) {
            (Some(texts), ..) => Text(&texts[parameter.of_cell[cell] as usize]),
            (_, Value::Integer(whole), CellType::Count) => Count(*whole as usize),
            (_, Value::Integer(whole), _) => Number(*whole as f64),
            (_, other, _) => Number(other.as_float().unwrap_or(f64::NAN)),
        };
        (cell, self.swept.parameters.iter().enumerate().map(value).chain(rest).collect())
    }
}
