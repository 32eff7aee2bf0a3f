//! The study, checked and resolved. The engine sees nothing else.

mod calendar;
mod inputs;
mod models;
mod recursion;
mod scoring;
mod space;
mod strategy;

use calendar::Calendar;
pub(crate) use inputs::{Dated, FilePlan, Input, Layout, Reading};
pub(crate) use models::Model;
use models::ModelReader;
pub(crate) use recursion::{Feedback, Recursion};
use scoring::Scoring;
pub(crate) use scoring::{Benchmark, Sample, Tail};
pub(crate) use space::Space;
pub(crate) use strategy::Strategy;

use crate::formula::{
    Accumulation, Compiler, FeatureValues, Graph, NodeId, Program, Scope, Target,
};
use crate::model::{Baseline, Method};
use crate::strategy::PASSIVE;
use crate::study::{BACKTEST, CALENDAR, SCORE, STRATEGY, SWEEP, Section};
use crate::{Error, Frequency, Result, Study, Table};

/// A study that has been checked against its tables, with every default filled in.
///
/// It serialises as the resolved study.
#[derive(Clone)]
pub struct Plan {
    pub(crate) seed: u64,
    pub(crate) files: Vec<FilePlan>,
    /// The file whose rows make the clock.
    pub(crate) clock_file: usize,
    /// In a panel, the file that names the entities.
    pub(crate) entity_file: Option<usize>,
    /// The columns that formulas read, in the order of a frame's columns.
    pub(crate) inputs: Vec<Input>,
    /// Those that the target reads, which make the clock.
    pub(crate) target_inputs: Vec<usize>,
    pub(crate) calendar: Calendar,
    pub(crate) target: Target,
    pub(crate) graph: Graph,
    /// The node of each input.
    pub(crate) input_nodes: Vec<NodeId>,
    pub(crate) program: Program,
    pub(crate) sample: Sample,
    pub(crate) refit_every: usize,
    pub(crate) models: Vec<Model>,
    pub(crate) scoring: Scoring,
    pub(crate) strategy: Option<Strategy>,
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
        let trading = top.optional("strategy", |strategy| strategy.section(STRATEGY))?;
        let space = top.optional("sweep", |sweep| Space::read(&sweep.section(SWEEP)?, study))?;

        let parameters = top.named("parameters")?;
        let (mut catalogue, names) = inputs::catalogue(&data, tables, &parameters)?;
        let mut compiler = Compiler::new(Scope::new(names, &parameters, &top.named("series")?)?);
        compiler.check_definitions()?;
        let mend = "add target = \"future_return(PRICE, 5)\" at the top, or pass --target";
        let target_setting = top.required("target", mend)?;
        let mut target = compiler.target(&target_setting)?;
        let target_columns = compiler.graph.columns(&[target.subject]).0;
        let clock_file =
            inputs::finest_file(target_columns.iter().map(|&at| &catalogue[at]), tables)
                .ok_or_else(|| {
                    target_setting.error("the target reads no column, so it has no clock")
                })?;
        inputs::mark_target(&mut catalogue, &target, &compiler.graph);
        for (key, how) in [("compound", Accumulation::Compound), ("sum", Accumulation::Sum)] {
            for name in calendar.list(key) {
                let node = compiler.name(name.text()?).map_err(|error| name.locate(error))?;
                let column = compiler.graph.as_column(node);
                catalogue[column.ok_or_else(|| name.expected("a column"))?].accumulation =
                    Some(how);
            }
        }
        let sample = Sample::read(&backtest)?;
        let reader =
            ModelReader { study, backtest: &backtest, target: &target, compiler: &mut compiler };
        let (models, resolved_models) = reader.read_all(&top)?;
        let strategy =
            trading.as_ref().map(|it| Strategy::read(it, &backtest, &target, &mut compiler));
        let strategy = strategy.transpose()?;
        if let Some(section) =
            trading.as_ref().filter(|_| models.iter().any(|it| it.name == PASSIVE))
        {
            let cause = format!("`{PASSIVE}` names the strategy that always holds weight 1");
            return Err(section.error(cause).mend("give the model of that name another"));
        }

        // Had a formula used such a name, it would have been refused by now.
        if let Some(unused) = space.iter().flat_map(|space| space.undeclared(study)).next() {
            return Err(unused.1);
        }

        let (mut graph, dates) = (compiler.graph, Calendar::read(&calendar)?);
        if catalogue.iter().any(|input| matches!(input.reading, Reading::Series(_))) {
            let clock =
                dates.resample.map_or_else(|| tables[clock_file].frequency(), Frequency::from);
            inputs::widen_series(&mut graph, &target, (&catalogue, tables), clock.length());
        }
        let made_elsewhere = models.iter().filter(|it| matches!(it.method, Method::Column(_)));
        for column in graph.columns(&made_elsewhere.flat_map(Model::formulas).collect::<Vec<_>>()).0
        {
            catalogue[column].holds_forecasts = true;
        }
        let roots = roots(&target, &models, strategy.as_ref());
        let (used, input_nodes) = graph.columns(&roots);
        let inputs: Vec<Input> = used.iter().map(|&at| catalogue[at].clone()).collect();

        // While the target's row waits to be published, other files already show its next return.
        let is_late = files[clock_file].known_after.is_some_and(|delay| !delay.is_zero());
        let has_joins = inputs.iter().any(|input| input.file != clock_file);
        target.partly_known = target.is_wider_than_its_horizon(&graph)
            || (is_late && has_joins && target.one_row_return.is_some());

        let mut resolved = top.resolved();
        let sources: Vec<_> = data.iter().zip(tables).map(resolve_source).collect();
        resolved.insert("data".into(), sources.into());
        let sections = [("calendar", &calendar), ("backtest", &backtest), ("score", &score)];
        for (key, section) in sections.into_iter().chain(trading.iter().map(|it| ("strategy", it)))
        {
            resolved.insert(key.into(), section.resolved().into());
        }
        resolved.insert("model".into(), resolved_models.into());

        let mut used_files = [clock_file].into_iter().chain(inputs.iter().map(|input| input.file));
        Ok(Plan {
            seed: top.get("seed").seed()?,
            entity_file: used_files.find(|&file| !matches!(files[file].layout, Layout::Shared)),
            target_inputs: (0..used.len())
                .filter(|&at| target_columns.contains(&used[at]))
                .collect(),
            calendar: dates,
            program: Program::new(&graph, &roots, &input_nodes),
            refit_every: backtest.get("refit_every").count(1)?,
            scoring: Scoring::read(&score, &target, &models)?,
            files,
            clock_file,
            inputs,
            target,
            graph,
            input_nodes,
            sample,
            models,
            strategy,
            resolved,
        })
    }

    /// Plans the formulas afresh, after models were added that read no further column.
    pub(crate) fn recompile(&mut self) {
        let roots = roots(&self.target, &self.models, self.strategy.as_ref());
        self.program = Program::new(&self.graph, &roots, &self.input_nodes);
    }

    /// For each node, a number that another plan of the same files shares only if it has the same
    /// formula there.
    pub(crate) fn fingerprints(&self) -> Vec<u64> {
        let given =
            self.input_nodes.iter().copied().zip(self.inputs.iter().map(Input::fingerprint));
        self.graph.fingerprints(&given.collect::<Vec<_>>(), self.seed)
    }

    /// The models' names, in the study's order.
    pub fn model_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.models.iter().map(|model| model.name.as_str())
    }

    /// Whether the study runs on many entities.
    pub fn is_panel(&self) -> bool {
        self.entity_file.is_some()
    }

    /// Whether a model's results rest on outcomes that were not known at their origins.
    pub fn looks_ahead(&self, model: usize) -> bool {
        let overlaps = self.longest_horizon() > 1;
        self.rests_on(model, &|model| overlaps && !model.purge && model.recursion.is_none())
    }

    /// Whether some model is a forest, a network or another [`Learner`](crate::Learner), whose fits
    /// are slow.
    pub fn has_learner(&self) -> bool {
        self.models.iter().any(|model| matches!(model.method, Method::Learner(_)))
    }

    /// Whether the timing rule vouches for all that a model's scores rest on.
    pub(crate) fn timing_is_verified(&self, model: usize) -> bool {
        !self.rests_on(model, &|model| matches!(model.method, Method::Column(_)))
    }

    /// Whether `test` holds for a model, its benchmark, or anything that they are built from.
    fn rests_on(&self, model: usize, test: &dyn Fn(&Model) -> bool) -> bool {
        self.is_built_from(model, test)
            || matches!(self.scoring.benchmark, Benchmark::Model(it) if self.is_built_from(it, test))
    }

    pub(crate) fn is_built_from(&self, model: usize, test: &dyn Fn(&Model) -> bool) -> bool {
        if self.models[model].members().is_empty() {
            return test(&self.models[model]);
        }
        let mut reached = vec![false; self.models.len()];
        reached[model] = true;
        // An average's members are earlier averages, or no averages at all.
        for at in (0..=model).rev() {
            if reached[at] {
                self.models[at].members().iter().for_each(|&member| reached[member] = true);
            }
        }
        self.models.iter().zip(reached).any(|(model, reached)| reached && test(model))
    }

    /// Whether a model becomes its benchmark when some of its coefficients are fixed. Only then
    /// may a test forgive it the noise of estimating them.
    pub(crate) fn nests_benchmark(&self, model: usize) -> bool {
        let has = |it: &Model, wanted| it.features.iter().any(|feature| feature.values == wanted);
        let nests = |part: &Model| match (self.scoring.benchmark, &part.method) {
            (_, Method::Average(_)) => true,
            (Benchmark::Baseline(it), Method::Baseline(Baseline::Mean)) => {
                matches!(it, Baseline::Mean | Baseline::Zero)
            }
            (_, method) if !method.is_fitted() => false,
            (Benchmark::Baseline(Baseline::Zero), _) => true,
            (Benchmark::Baseline(Baseline::Mean), method) => {
                method.linear().is_none() || part.has_intercept()
            }
            (Benchmark::Baseline(Baseline::Naive), _) => {
                self.target.steps.iter().all(|it| has(part, FeatureValues::Formula(it.backward)))
            }
            (Benchmark::Model(small), _) => {
                let small = &self.models[small];
                (&small.kind, small.span) == (&part.kind, part.span)
                    && small.terms().count() < part.terms().count()
                    && (part.has_intercept() || !small.has_intercept())
                    && small.features.iter().all(|feature| has(part, feature.values))
            }
            _ => false,
        };
        !self.is_built_from(model, &|part| !nests(part))
    }

    pub(crate) fn benchmark_name(&self, benchmark: Benchmark) -> &str {
        match benchmark {
            Benchmark::Baseline(baseline) => baseline.name(),
            Benchmark::BestBaseline => "best-baseline",
            Benchmark::Model(model) => &self.models[model].name,
        }
    }

    /// How many calendar periods an outcome covers. Fiscal periods straddle those of the calendar.
    pub(crate) fn periods_spanned(&self, horizon: usize, frequency: Frequency) -> usize {
        horizon + usize::from(self.is_panel() && frequency.length() > 31.0)
    }

    pub(crate) fn longest_horizon(&self) -> usize {
        self.target.steps[self.target.steps.len() - 1].horizon
    }
}

impl serde::Serialize for Plan {
    fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        self.resolved.serialize(to)
    }
}

/// Every formula that a backtest reads.
fn roots(target: &Target, models: &[Model], strategy: Option<&Strategy>) -> Vec<NodeId> {
    let features = models.iter().flat_map(Model::formulas);
    features
        .chain(target.steps.iter().map(|step| step.backward))
        .chain([target.subject])
        .chain(target.one_row_return)
        .chain(strategy.into_iter().flat_map(Strategy::roots))
        .collect()
}

/// A `[[data]]` section, with what reading the file settled.
fn resolve_source((section, table): (&Section<'_>, &Table)) -> toml::Table {
    let mut resolved = section.resolved();
    resolved.extend(toml::Table::try_from(&table.resolved).expect("options are a plain table"));
    resolved
}
