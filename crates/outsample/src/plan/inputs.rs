//! The `[[data]]` sections: the columns that a study can name, and when each file's rows are known.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::listing;
use crate::formula::{
    Accumulation, ColumnName, Compiler, Graph, Inputs, NodeId, Program, Scope, Target,
};
use crate::study::{Section, Setting};
use crate::timeline::Delay;
use crate::{Error, Result, Table, random};

/// What the date of a weekly or slower row stands for.
#[derive(Clone, Copy)]
pub(crate) enum Dated {
    Period,
    Day,
}

#[derive(Clone)]
pub(crate) struct FilePlan {
    pub(crate) name: String,
    pub(crate) known_after: Option<Delay>,
    pub(crate) dated: Option<Dated>,
    pub(crate) layout: Layout,
}

/// How a file holds entities.
#[derive(Clone)]
pub(crate) enum Layout {
    /// It has none, and serves all.
    Shared,
    /// In the table's ranges of rows.
    Long,
    /// In these columns, sorted by name.
    Wide(Arc<[ColumnName]>),
}

/// A formula that is computed on its file's own rows.
pub(crate) struct FileSeries {
    pub(crate) program: Program,
    pub(crate) root: NodeId,
    /// The table's columns that the program expects.
    pub(crate) columns: Vec<usize>,
    fingerprint: u64,
    /// Over how many of the file's rows it accumulates news.
    width: usize,
}

#[derive(Clone)]
pub(crate) enum Reading {
    /// In a wide panel, column 0 stands for each entity's own.
    Column(usize),
    Series(Arc<FileSeries>),
}

impl Reading {
    pub(crate) fn columns(&self) -> &[usize] {
        match self {
            Reading::Column(column) => std::slice::from_ref(column),
            Reading::Series(series) => &series.columns,
        }
    }
}

/// Something that a file offers to formulas, under its name in the study.
#[derive(Clone)]
pub(crate) struct Input {
    pub(crate) name: String,
    pub(crate) file: usize,
    pub(crate) reading: Reading,
    /// How it is resampled, if not by its last value.
    pub(crate) accumulation: Option<Accumulation>,
    /// Whether a `column` model reads it, so that it is never carried forward.
    pub(crate) holds_forecasts: bool,
    /// Whether the target's returns are changes in it.
    pub(crate) is_price: bool,
    /// Where it holds returns, what a 1 in it is as a decimal: 0.01 for percent.
    pub(crate) unit: f64,
}

impl Input {
    /// Equal for two inputs of the same files only if their values on a clock are.
    pub(crate) fn fingerprint(&self) -> u64 {
        let reading = match &self.reading {
            Reading::Column(column) => *column as u64,
            Reading::Series(series) => series.fingerprint,
        };
        let accumulation = self.accumulation.map_or(0, |how| 1 + how as u64);
        let (flags, unit) = ([self.holds_forecasts, self.is_price], self.unit.to_bits());
        let parts = [self.file as u64, reading, accumulation, unit].into_iter();
        parts.chain(flags.map(u64::from)).fold(0, random::mix)
    }
}

impl FilePlan {
    pub(super) fn read((section, table): (&Section<'_>, &Table)) -> Result<Self> {
        let delay = |setting: &Setting<'_>| {
            setting.text().ok().and_then(Delay::parse).ok_or_else(|| {
                setting
                    .expected("a count and a unit")
                    .mend(r#"write "0d", "45d", "2w", "1mo", "6h" or "30min""#)
            })
        };
        let meanings = [("period", Dated::Period), ("day", Dated::Day)];
        let layout = match (section.given("each_column"), table.entities.is_empty()) {
            (None, true) => Layout::Shared,
            (None, false) => Layout::Long,
            (Some(_), true) => {
                let mut entities = columns(section, table)?;
                entities.sort_by(|a, b| a.name.cmp(&b.name));
                Layout::Wide(entities.into())
            }
            (Some(name), false) => {
                return Err(name
                    .error("the entities of this table are its rows or its files, so they cannot be its columns too")
                    .mend("remove `each_column`"));
            }
        };
        Ok(FilePlan {
            layout,
            name: table.name.clone(),
            known_after: section.optional("known_after", delay)?,
            dated: section.optional("dated", |dated| dated.choice(&meanings))?,
        })
    }
}

/// Every input that formulas may name. A [`ColumnName`] holds a position among the inputs.
pub(super) fn catalogue(
    sections: &[Section<'_>],
    tables: &[Table],
    parameters: &[Setting<'_>],
) -> Result<(Vec<Input>, Vec<ColumnName>)> {
    let (mut inputs, mut names) = (Vec::<Input>::new(), Vec::<ColumnName>::new());
    let mut readable: HashMap<String, usize> = HashMap::new();
    for (file, (section, table)) in sections.iter().zip(tables).enumerate() {
        let columns = match section.given("each_column") {
            Some(name) => vec![ColumnName { name: name.text()?.into(), column: Ok(0) }],
            None => columns(section, table)?,
        };
        let mut offered: Vec<(String, Reading)> = Vec::new();
        for ColumnName { name, column } in columns.iter().cloned() {
            match column {
                Ok(column) => offered.push((name, Reading::Column(column))),
                // These come first, so that a readable column of the same name takes their place.
                error => names.push(ColumnName { name, column: error }),
            }
        }
        offered.extend(series(section, columns, parameters)?);
        for (name, reading) in offered {
            inputs.push(Input {
                name,
                file,
                reading,
                accumulation: None,
                holds_forecasts: false,
                is_price: false,
                unit: 1.0,
            });
        }
    }
    for (at, input) in inputs.iter().enumerate() {
        let column = match readable.insert(input.name.clone(), at) {
            None => Ok(at),
            Some(earlier) => Err(shared_name(&input.name, [&inputs[earlier], input], tables)),
        };
        names.push(ColumnName { name: input.name.clone(), column });
    }
    Ok((inputs, names))
}

/// Says of each column of the target whether it holds prices or returns, and in what unit.
pub(super) fn mark_target(catalogue: &mut [Input], target: &Target, graph: &Graph) {
    let (columns, nodes) = graph.columns(&[target.subject]);
    let program = Program::new(graph, &[target.subject], &nodes);
    for (at, (&column, &node)) in columns.iter().zip(&nodes).enumerate() {
        let input = &mut catalogue[column];
        // In future_sum(log_returns(P), h), P is a price all the same, and must not be summed.
        input.is_price = target.accumulation.is_none() || graph.reads_earlier(target.subject, node);
        input.accumulation = target.accumulation.filter(|_| !input.is_price);
        // A 1 in `r` moves `r / 100` by 0.01.
        let probe = |other: usize| vec![0.0, f64::from(other == at)].into();
        let given: Vec<_> = (0..nodes.len()).map(probe).collect();
        let moved = &program.run(&Inputs { given: &given, rows: 0..2, stream: 0 })[target.subject];
        input.unit = [1e-2, 1e-4]
            .into_iter()
            .find(|unit| ((moved[1] - moved[0]).abs() / unit - 1.0).abs() < 1e-9)
            .unwrap_or(1.0);
    }
}

/// Shows `graph` how far the target's per-file series look back, on a clock whose rows last `days`.
pub(super) fn widen_series(
    graph: &mut Graph,
    target: &Target,
    (catalogue, tables): (&[Input], &[Table]),
    days: f64,
) {
    let (columns, nodes) = graph.columns(&[target.subject]);
    for (input, node) in columns.into_iter().map(|at| &catalogue[at]).zip(nodes) {
        if let Reading::Series(series) = &input.reading {
            let rows_each = (tables[input.file].frequency().length() / days).min(1.0);
            graph.widen(node, (series.width as f64 * rows_each).ceil() as usize);
        }
    }
}

/// Of the files that `inputs` come from, the first of those whose rows come most often.
pub(super) fn finest_file<'a>(
    inputs: impl Iterator<Item = &'a Input>,
    tables: &[Table],
) -> Option<usize> {
    let mut files: Vec<usize> = inputs.map(|input| input.file).collect();
    files.sort_unstable();
    files.dedup();
    let length = |file: &usize| tables[*file].frequency().length();
    files.into_iter().min_by(|a, b| length(a).total_cmp(&length(b)))
}

fn shared_name(name: &str, inputs: [&Input; 2], tables: &[Table]) -> Error {
    let [first, second] = inputs.map(|input| &tables[input.file].name);
    let stem = second.rsplit(['/', '\\']).next().unwrap_or_default();
    let short: String = stem.chars().take_while(char::is_ascii_alphabetic).collect();
    let short = if short.is_empty() { "OTHER".into() } else { short.to_uppercase() };
    Error::study(format!("`{name}` could be the column of {first} or that of {second}")).mend(format!(
        "rename one: in the [[data]] of {second}, add columns = {{ {short} = {name:?} }}, and use {short} for it"
    ))
}

/// A file's columns under their names in the study, with their positions in the table.
fn columns(section: &Section<'_>, table: &Table) -> Result<Vec<ColumnName>> {
    if let Some(given) = section.given("columns") {
        if let Ok(pattern) = given.text() {
            return matching(table, pattern).map_err(|error| given.locate(error));
        }
        let picks = section.named("columns")?.into_iter().map(|pick| {
            let column = find_header(table, pick.text()?).map_err(|error| pick.locate(error))?;
            Ok(ColumnName { name: pick.key().into(), column: Ok(column) })
        });
        return picks.collect();
    }
    Ok(headers(table).collect())
}

fn headers(table: &Table) -> impl Iterator<Item = ColumnName> {
    let unreadable = table.unreadable.iter().map(|it| (&it.name, Err(it.error.clone())));
    let readable = table.columns.iter().enumerate().map(|(at, it)| (&it.name, Ok(at)));
    unreadable.chain(readable).map(|(name, column)| ColumnName { name: name.clone(), column })
}

/// The columns whose headers fit `pattern`, each named by what its `*` stands for.
fn matching(table: &Table, pattern: &str) -> Result<Vec<ColumnName>> {
    let Some((start, end)) = pattern.split_once('*') else {
        return Err(Error::study("`columns` must be a section, or a header with * in it")
            .mend(r#"write { SPY = "Adj Close" } for one column, or "* Adj Close" for many"#));
    };
    let rename = |ColumnName { name, column }| {
        let name = name.strip_prefix(start)?.strip_suffix(end)?.trim();
        (!name.is_empty()).then(|| ColumnName { name: name.into(), column })
    };
    let mut found: Vec<ColumnName> = headers(table).filter_map(rename).collect();
    // "* Close" also fits `SPY Adj Close`, but there is no ticker `SPY Adj`.
    found.retain(|it| !it.name.ends_with(" Adj"));
    if found.is_empty() {
        let names = listing(table.columns.iter().map(|column| column.name.as_str()));
        return Err(Error::study(format!("no header of {} fits `{pattern}`", table.name))
            .mend(format!("its headers are {names}")));
    }
    Ok(found)
}

fn series(
    section: &Section<'_>,
    columns: Vec<ColumnName>,
    parameters: &[Setting<'_>],
) -> Result<Vec<(String, Reading)>> {
    let formulas = section.named("series")?;
    if formulas.is_empty() {
        return Ok(Vec::new());
    }
    let mut compiler = Compiler::new(Scope::new(columns, parameters, &formulas)?);
    let compile = |formula: &Setting<'_>| {
        let root = compiler.name(formula.key())?;
        let (columns, nodes) = compiler.graph.columns(&[root]);
        let program = Program::new(&compiler.graph, &[root], &nodes);
        let fingerprint = compiler.graph.fingerprints(&[], 0)[root.index()];
        let series =
            FileSeries { program, root, columns, fingerprint, width: compiler.graph.width(root) };
        Ok((formula.key().into(), Reading::Series(Arc::new(series))))
    };
    formulas.iter().map(compile).collect()
}

fn find_header(table: &Table, header: &str) -> Result<usize> {
    let headers = || table.columns.iter().map(|column| column.name.as_str());
    if let Some(at) = headers().position(|name| name == header) {
        return Ok(at);
    }
    if let Some(unreadable) = table.unreadable.iter().find(|column| column.name == header) {
        return Err(unreadable.error.clone());
    }
    let lowercase = header.trim().to_lowercase();
    let mut alike = headers().enumerate().filter(|(_, name)| name.to_lowercase() == lowercase);
    match (alike.next(), alike.next()) {
        (Some((at, _)), None) => Ok(at),
        _ => {
            Err(Error::study(format!("{} has no column of numbers headed `{header}`", table.name))
                .suggest(header, headers()))
        }
    }
}
