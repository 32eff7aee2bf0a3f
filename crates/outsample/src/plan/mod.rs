//! The study, checked and resolved. The engine sees nothing else.

mod calendar;
mod inputs;
mod models;

use calendar::Calendar;
pub(crate) use inputs::{Dated, FilePlan, Input, Reading};
pub(crate) use models::Model;

use crate::formula::{Accumulation, Compiler, FeatureValues, NodeId, Program, Scope, Target};
use crate::model::{BASELINES, Baseline, Method};
use crate::study::{BACKTEST, CALENDAR, SCORE, SWEEP, Section, Setting};
use crate::{Error, Result, Stamp, Study, Table};

/// The last rows of a clock.
#[derive(Clone, Copy)]
pub(crate) enum Tail {
    Last(usize),
    From(Stamp),
}

/// What forecasts have to beat.
#[derive(Clone, Copy)]
pub(crate) enum Benchmark {
    Baseline(Baseline),
    /// For each entity, the baseline that had erred least by the first origin.
    BestBaseline,
    Model(usize),
}

/// A study that has been checked against its tables, with every default filled in.
///
/// It serialises as the resolved study.
#[derive(Clone)]
pub struct Plan {
    pub(crate) seed: u64,
    pub(crate) files: Vec<FilePlan>,
    /// The file whose rows make the clock.
    pub(crate) clock_file: usize,
    /// The columns that formulas read, in the order of a frame's columns.
    pub(crate) inputs: Vec<Input>,
    /// Those that the target reads, which make the clock.
    pub(crate) target_inputs: Vec<usize>,
    pub(crate) calendar: Calendar,
    pub(crate) target: Target,
    pub(crate) program: Program,
    pub(crate) test: Option<Tail>,
    pub(crate) refit_every: usize,
    pub(crate) models: Vec<Model>,
    pub(crate) benchmark: Benchmark,
    pub(crate) zero_tolerances: Vec<f64>,
    pub(crate) resolved: toml::Table,
}

impl Plan {
    /// Checks `study` against `tables`, one for each of its [sources](Study::sources).
    ///
    /// Fails on any unknown key, column or function, used or not, and on any value that does not
    /// suit its key. The error points at the line.
    pub fn new(study: &Study, tables: &[Table]) -> Result<Self> {
        let top = Section::top(study)?;
        let data = study.data_sections()?;
        if data.len() != tables.len() {
            let (sections, tables) = (data.len(), crate::count(tables.len(), "table"));
            return Err(Error::study(format!(
                "the study has {sections} [[data]], but was given {tables}"
            )));
        }
        let files: Vec<FilePlan> =
            data.iter().zip(tables).map(FilePlan::read).collect::<Result<_>>()?;
        let calendar = top.section("calendar", CALENDAR)?;
        let backtest = top.section("backtest", BACKTEST)?;
        let score = top.section("score", SCORE)?;
        top.section("sweep", SWEEP)?;

        let parameters = top.named("parameters")?;
        let (mut catalogue, names) = inputs::catalogue(&data, tables, &parameters)?;
        let mut compiler = Compiler::new(Scope::new(names, &parameters, &top.named("series")?)?);
        compiler.check_definitions()?;
        let mend = "add target = \"future_return(PRICE, 5)\" at the top, or pass --target";
        let target_setting = top.required("target", mend)?;
        let mut target = compiler.target(&target_setting)?;
        let target_columns = compiler.graph.columns(&[target.subject]);
        let mut target_files: Vec<usize> =
            target_columns.iter().map(|&at| catalogue[at].file).collect();
        target_files.sort_unstable();
        let length = |file: &usize| tables[*file].frequency().length();
        let clock_file = (target_files.into_iter().min_by(|a, b| length(a).total_cmp(&length(b))))
            .ok_or_else(|| {
                target_setting.error("the target reads no column, so it has no clock")
            })?;
        target_columns.iter().for_each(|&at| catalogue[at].accumulation = target.accumulation);
        for (key, how) in [("compound", Accumulation::Compound), ("sum", Accumulation::Sum)] {
            for name in calendar.list(key) {
                let node = compiler.name(name.text()?).map_err(|error| name.locate(error))?;
                let column = compiler.graph.as_column(node);
                catalogue[column.ok_or_else(|| name.expected("a column"))?].accumulation =
                    Some(how);
            }
        }
        let (models, resolved_models) = models::read_models(study, &top, &backtest, &mut compiler)?;

        let features = models.iter().flat_map(|model| &model.features);
        let roots: Vec<NodeId> = features
            .filter_map(|feature| match feature.values {
                FeatureValues::Formula(node) => Some(node),
                FeatureValues::FreshNoise => None,
            })
            .chain(target.steps.iter().map(|step| step.backward))
            .chain([target.subject])
            .chain(target.one_row_return)
            .collect();
        let used = compiler.graph.columns(&roots);

        // While the target's row waits to be published, other files already show its next return.
        let is_late = files[clock_file].known_after.is_some_and(|delay| !delay.is_zero());
        let has_joins = used.iter().any(|&at| catalogue[at].file != clock_file);
        target.partly_known |= is_late && has_joins && target.one_row_return.is_some();

        let mut resolved = top.resolved();
        resolved.insert(
            "data".into(),
            data.iter().zip(tables).map(resolve_source).collect::<Vec<_>>().into(),
        );
        for (key, section) in [("calendar", &calendar), ("backtest", &backtest), ("score", &score)]
        {
            resolved.insert(key.into(), section.resolved().into());
        }
        resolved.insert("model".into(), resolved_models.into());

        let tolerance = |setting: &Setting<'_>| setting.number(0.0.., "a number from 0");
        Ok(Plan {
            seed: top.get("seed").seed()?,
            target_inputs: (0..used.len())
                .filter(|&at| target_columns.contains(&used[at]))
                .collect(),
            inputs: used.iter().map(|&at| catalogue[at].clone()).collect(),
            calendar: Calendar::read(&calendar)?,
            program: Program::new(&compiler.graph, &roots),
            test: backtest.optional("test", read_tail)?,
            refit_every: backtest.get("refit_every").count(1)?,
            benchmark: read_benchmark(&score, &target, &models)?,
            zero_tolerances: score
                .list("zero_tolerance")
                .iter()
                .map(tolerance)
                .collect::<Result<_>>()?,
            files,
            clock_file,
            target,
            models,
            resolved,
        })
    }

    /// The models' names, in the study's order.
    pub fn model_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.models.iter().map(|model| model.name.as_str())
    }

    /// Whether a model's results rest on outcomes that were not known at their origins.
    pub fn looks_ahead(&self, model: usize) -> bool {
        let overlaps = self.target.steps.iter().any(|step| step.horizon > 1);
        let leaks = |model: usize| overlaps && !self.models[model].purge;
        leaks(model) || matches!(self.benchmark, Benchmark::Model(other) if leaks(other))
    }
}

impl serde::Serialize for Plan {
    fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        self.resolved.serialize(to)
    }
}

/// A `[[data]]` section, with what reading the file settled.
fn resolve_source((section, table): (&Section<'_>, &Table)) -> toml::Table {
    let mut resolved = section.resolved();
    resolved.extend(toml::Table::try_from(&table.resolved).expect("options are a plain table"));
    resolved
}

fn read_tail(setting: &Setting<'_>) -> Result<Tail> {
    match (setting.as_number(), setting.date()) {
        (Some(_), _) => Ok(Tail::Last(setting.count(1)?)),
        (None, Ok(date)) => Ok(Tail::From(date)),
        (None, Err(_)) => Err(setting.expected("a count or a date such as 2020-12-31")),
    }
}

fn read_benchmark(score: &Section<'_>, target: &Target, models: &[Model]) -> Result<Benchmark> {
    let Some(setting) = score.given("benchmark") else {
        return Ok(match target.kind {
            crate::TargetKind::Return => Benchmark::Baseline(Baseline::Mean),
            crate::TargetKind::Level => Benchmark::BestBaseline,
        });
    };
    let of_models = models.iter().enumerate().map(|(at, model)| match model.method {
        Method::Baseline(baseline) => (model.name.as_str(), Benchmark::Baseline(baseline)),
        _ => (model.name.as_str(), Benchmark::Model(at)),
    });
    let baselines = BASELINES.map(|baseline| (baseline.name(), Benchmark::Baseline(baseline)));
    setting.choice(&of_models.chain(baselines).collect::<Vec<_>>())
}
