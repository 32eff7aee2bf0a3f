//! Every key of a study. One table feeds the checker, its suggestions, the defaults and the flags.

use crate::model::KINDS;

/// A key of the study file.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    /// As it is spelt.
    pub name: &'static str,
    /// What it does, in a line.
    pub about: &'static str,
    /// Its value when left out, as it would be typed.
    pub default: Option<&'static str>,
    /// Whether it holds one value, several, or further keys.
    pub shape: Shape,
}

/// What a [`Key`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Text, even where it looks like a number.
    Text,
    /// A number, date or word.
    Value,
    /// True or false.
    Flag,
    /// A list of texts.
    Texts,
    /// A list of numbers.
    Numbers,
    /// Further keys.
    Section,
}

impl Key {
    pub(crate) const fn new(name: &'static str, shape: Shape, about: &'static str) -> Self {
        Key { name, about, default: None, shape }
    }

    pub(crate) const fn or(mut self, default: &'static str) -> Self {
        self.default = Some(default);
        self
    }

    /// A sweep plans thousands of studies, so words and whole numbers skip the TOML parser.
    pub(crate) fn default_value(&self) -> Option<toml::Value> {
        let typed = self.default?;
        let is_word = typed.starts_with(char::is_alphabetic);
        Some(match (typed.parse::<i64>(), typed.parse::<bool>()) {
            (Ok(whole), _) => whole.into(),
            (_, Ok(flag)) => flag.into(),
            _ if is_word => typed.into(),
            _ => super::parse_value(typed),
        })
    }
}

use Shape::{Flag, Numbers, Section, Text, Texts, Value};

pub(crate) const TOP: &[Key] = &[
    Key::new("target", Text, "What to forecast, such as future_return(SPY, 5)"),
    Key::new("seed", Value, "The seed of every random stream").or("0"),
    Key::new("data", Section, "A file to read"),
    Key::new("calendar", Section, "Which dates to use, and at what frequency"),
    Key::new("parameters", Section, "Named numbers or column names"),
    Key::new("series", Section, "Named formulas"),
    Key::new("backtest", Section, "How models are refitted and tested"),
    Key::new("model", Section, "A model to test"),
    Key::new("score", Section, "How forecasts are scored"),
    Key::new("strategy", Section, "How forecasts are traded"),
    Key::new("sweep", Section, "Parameter values to search"),
];

pub(crate) const DATA: &[Key] = &[
    Key::new("path", Text, "The file, relative to the study; with * in it, one file an entity"),
    Key::new("sheet", Text, "The sheet of a workbook"),
    Key::new("entity", Text, "In a long panel, the column that names each row's entity"),
    Key::new("group", Text, "In a panel, the column that names each entity's group"),
    Key::new("columns", Text, "The columns to use, and their names; * in a header picks many"),
    Key::new("series", Section, "Formulas to compute on this file's own rows, before joining"),
    Key::new(
        "each_column",
        Text,
        "In a wide panel, the name for the values of each entity's column",
    ),
    Key::new("known_after", Text, "The publication lag, such as 45d"),
    Key::new("dated", Text, "What a weekly or slower row's date stands for: period or day"),
    Key::new("date", Text, "The header of the date column, or none if rows are just in order"),
    Key::new("date_format", Text, "day-first, month-first, or a pattern such as %d/%m/%Y"),
    Key::new("time_zone", Text, "Where times with no UTC offset are local, such as Asia/Tokyo"),
    Key::new("decimal", Text, "The decimal mark: . or ,"),
    Key::new("header_row", Value, "The line that holds the headers, counted from 1"),
    Key::new(
        "repeated",
        Text,
        "The row to keep where two share a date and disagree: first or last",
    ),
    Key::new("missing", Texts, "Further spellings of a missing value"),
];

pub(crate) const CALENDAR: &[Key] = &[
    Key::new("from", Value, "Leave out rows before this date"),
    Key::new("to", Value, "Leave out rows after this date"),
    Key::new("resample", Text, "Keep each period's last value: D, W-MON to W-SUN, M, Q or Y"),
    Key::new("compound", Texts, "Columns of simple returns, compounded when resampled"),
    Key::new("sum", Texts, "Columns that are summed when resampled"),
];

pub(crate) const SWEEP: &[Key] = &[
    Key::new("design", Text, "How cells are chosen: grid, sobol or latin-hypercube").or("grid"),
    Key::new("samples", Value, "How many cells a sampled design has").or("64"),
    Key::new("values", Section, "A list or a range for each parameter or dotted key"),
];

/// The keys of a range in `[sweep.values]`.
pub(crate) const RANGE: &[Key] = &[
    Key::new("from", Value, "The lowest value"),
    Key::new("to", Value, "The highest value"),
    Key::new("step", Value, "The distance between values"),
    Key::new("points", Value, "How many evenly spaced values to take"),
    Key::new("log", Flag, "Space the values evenly in their logarithms").or("false"),
];

const WINDOW: Key = Key::new("window", Value, "Train on the latest N pairs, or on all: expanding");
const MIN_TRAIN: Key = Key::new("min_train", Value, "Pairs needed before the first forecast");

pub(crate) const BACKTEST: &[Key] = &[
    WINDOW.or("expanding"),
    MIN_TRAIN,
    Key::new("test", Value, "Score only the last N origins, or the outcomes from a date on"),
    Key::new(
        "holdout",
        Value,
        "Forecast from one origin: keep back the last N rows, or those from a date on",
    ),
    Key::new("refit_every", Value, "Refit at every k-th origin").or("1"),
];

/// The keys of every model. Each kind adds its own.
pub(crate) const MODEL: &[Key] = &[
    Key::new("name", Text, "The model's name in the results"),
    Key::new("kind", Text, "The kind of model").or("ols"),
    Key::new("features", Texts, "A formula to forecast from, such as returns(SPY, 20)"),
    WINDOW,
    MIN_TRAIN,
    Key::new("purge", Flag, "false trains on unfinished outcomes, as a leaky loop does").or("true"),
    Key::new("floor", Value, "The lowest forecast"),
    Key::new("recursive", Flag, "Fit one step ahead, and feed forecasts back in").or("false"),
];

pub(crate) const SCORE: &[Key] = &[
    Key::new("benchmark", Text, "What to beat: a baseline kind, zero, or a model's name"),
    Key::new("zero_tolerance", Numbers, "Count hits among forecasts further than this from zero"),
    Key::new("interval", Value, "The share of outcomes that intervals should cover").or("0.9"),
];

pub(crate) const STRATEGY: &[Key] = &[
    Key::new("weight", Text, "The share of wealth to hold, such as sign(forecast)"),
    Key::new("cost_bps", Value, "The cost of trading, in basis points of each change").or("0"),
    Key::new("delay", Value, "The rows from a forecast until it is traded on").or("0"),
    Key::new("annual_risk_free", Text, "What cash earns, as a decimal per year"),
    Key::new("rows_per_year", Value, "What to annualise by, if not the clock's own rows"),
];

/// Every key that takes a value, once, with its section; the top level's section is empty.
pub fn section_keys() -> Vec<(&'static str, Key)> {
    let sections = [("", TOP), ("data", DATA), ("calendar", CALENDAR), ("backtest", BACKTEST)]
        .into_iter()
        .chain([("model", MODEL)])
        .chain(KINDS.iter().map(|kind| ("model", kind.keys)))
        .chain([("score", SCORE), ("strategy", STRATEGY)]);
    let mut all: Vec<(&str, Key)> = Vec::new();
    for (section, keys) in sections {
        for key in keys.iter().filter(|key| key.shape != Section) {
            if all.iter().all(|(_, seen)| seen.name != key.name) {
                all.push((section, *key));
            }
        }
    }
    all
}
