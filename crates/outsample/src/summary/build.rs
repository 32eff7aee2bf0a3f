//! From a finished tally to the summary.

use super::answer::answer;
use super::tally::Tally;
use super::{
    Across, Contributor, FORMAT, Group, InSample, Input, Model, Panel, Residuals, Step, Strategies,
    Summary, Target, TermUse, Trading, notes,
};
use crate::backtest::TermTally;
use crate::score::{Gains, median};
use crate::strategy::{Ledger, PASSIVE, correlation};
use crate::{EntityResult, Plan, RowDate, StepView, Table};

/// Fewer forecasts than this are tested on one thread.
const PARALLEL_FORECASTS: usize = 20_000;

impl Tally {
    /// `only` is the entity of a study that is no panel. `notes` hold for every entity.
    pub(crate) fn summary(
        &self,
        plan: &Plan,
        (tables, notes): (&[Table], &[String]),
        only: Option<&EntityResult>,
    ) -> Summary {
        let clock = self.clock.expect("some entity was not skipped");
        let portfolios = self.portfolios.each_ref().map(|portfolio| portfolio.ledger());
        let [traded, hindsight] = portfolios.each_ref().map(|(ledger, _)| ledger);
        let all_steps = (self.gains.len() > 1).then(|| self.all_gains());
        let gains = all_steps.as_ref().unwrap_or(&self.gains[0]);
        let measures = |ledger: &Ledger, model: Option<usize>| {
            ledger.books.iter().find(|book| book.model == model).map(|book| ledger.measures(book))
        };
        let model = |at: usize| {
            let mut model = self.model(plan, at, gains, only);
            model.strategy = measures(traded, Some(at));
            model.in_sample.iter_mut().for_each(|fit| fit.strategy = measures(hindsight, Some(at)));
            model
        };
        let models: Vec<Model> = (0..plan.models.len()).map(model).collect();
        let trading = |(ledger, dates): &(Ledger, &[crate::Stamp])| {
            let returns = || ledger.books.iter().map(|book| &book.returns);
            Some(Trading {
                from: RowDate(*dates.first()?, clock.first.1),
                to: RowDate(*dates.last()?, clock.first.1),
                passive: measures(ledger, None)?,
                correlation: returns()
                    .map(|x| returns().map(|y| correlation(x, y)).collect())
                    .collect(),
            })
        };
        let name = |model: Option<usize>| model.map_or(PASSIVE, |at| &plan.models[at].name).into();
        let strategies = trading(&portfolios[0]).map(|out_of_sample| Strategies {
            rows_per_year: traded.rows_per_year,
            names: traded.books.iter().map(|book| name(book.model)).collect(),
            out_of_sample,
            in_sample: trading(&portfolios[1]),
        });
        let benchmark = plan.benchmark_name(match self.benchmarks[..] {
            [(only, _)] => only,
            _ => plan.scoring.benchmark,
        });
        let target = Target {
            formula: plan.resolved["target"].as_str().unwrap_or_default().into(),
            subject: plan.target.subject_text.clone(),
            kind: plan.target.kind,
            steps: plan.target.steps.iter().map(|step| step.horizon).collect(),
            partly_known: plan.target.partly_known,
        };
        let input = |(at, table): (usize, &Table)| Input {
            name: table.name.clone(),
            hash: table.hash.clone(),
            rows: table.dates.len(),
            is_clock: at == plan.clock_file,
        };
        Summary {
            format: FORMAT,
            outsample: env!("CARGO_PKG_VERSION"),
            study: plan.resolved.clone(),
            inputs: tables.iter().enumerate().map(input).collect(),
            data_notes: notes::gather(plan, (tables, notes), self, &models),
            answer: answer(&target, benchmark, &models),
            target,
            clock,
            panel: plan.is_panel().then(|| Panel {
                entities: self.entities,
                benchmarks: self
                    .benchmarks
                    .iter()
                    .map(|(it, count)| (plan.benchmark_name(*it).into(), *count))
                    .collect(),
                skipped: self.skipped.clone(),
            }),
            benchmark: benchmark.into(),
            interval: plan.scoring.coverage.share,
            models,
            passive: strategies.as_ref().map(|it| it.out_of_sample.passive.clone()),
            strategies,
            audit: None,
            sweep: None,
        }
    }

    /// The gains of every step together.
    pub(crate) fn all_gains(&self) -> Gains {
        let mut all = Gains::default();
        self.gains.iter().for_each(|step| all.merge(step.clone()));
        all
    }

    pub(crate) fn span(&self, plan: &Plan, horizon: usize) -> usize {
        self.clock.map_or(horizon, |clock| plan.periods_spanned(horizon, clock.frequency))
    }

    fn model(&self, plan: &Plan, at: usize, gains: &Gains, only: Option<&EntityResult>) -> Model {
        let (model, tally) = (&plan.models[at], &self.models[at]);
        let (pooled, result) =
            (tally.sums(), |step: usize| only.map(|entity| entity.steps.get(step)));
        let in_sample =
            |step| Some(InSample::new(model, result(step)?.track(at).in_sample.as_ref()?));
        let residuals = |step| {
            let step: StepView<'_> = result(step)?;
            let (apart, record) = (step.scored().iter().step_by(step.horizon()), step.record(at));
            Some(Residuals::of(apart.map(|&origin| record.at(origin)), plan.target.kind))
        };
        let step = |(index, step): (usize, &crate::formula::Step)| Step {
            step: step.horizon,
            scores: tally.steps[index].scores(),
            tests: self.gains[index].tests(
                plan,
                at,
                self.span(plan, step.horizon),
                &tally.steps[index],
            ),
            residuals: residuals(index),
            in_sample: in_sample(index),
        };
        let group =
            |(name, (entities, sums)): (&String, &(usize, Vec<crate::score::Sums>))| Group {
                name: name.clone(),
                entities: *entities,
                scores: sums[at].scores(),
                benchmark_scaled_rmse: sums[at].benchmark_scaled_rmse(),
            };
        let term = |(name, tally): (&str, &TermTally)| TermUse {
            name: name.into(),
            kept: tally.kept,
            collinear: tally.collinear,
            sign_stability: tally.positive.max(tally.negative) as f64
                / (tally.positive + tally.negative) as f64,
        };
        let (n, [unexplained, total]) = tally.in_sample;
        // Without a strategy, a panel is fitted in sample only for the tables that show it.
        let within_entities = plan.strategy.is_some().then(|| InSample {
            n,
            r2: 1.0 - unexplained / total,
            newey_west_lags: None,
            terms: Vec::new(),
            strategy: None,
        });
        let test = || gains.tests(plan, at, self.span(plan, plan.longest_horizon()), &pooled);
        let (tests, first_residuals) = match pooled.n >= PARALLEL_FORECASTS {
            true => rayon::join(test, || residuals(0)),
            false => (test(), residuals(0)),
        };
        Model {
            name: model.name.clone(),
            kind: model.kind.clone(),
            out_of_sample: !plan.looks_ahead(at),
            timing_verified: plan.timing_is_verified(at),
            scores: pooled.scores(),
            nests_benchmark: plan.nests_benchmark(at),
            tests,
            residuals: first_residuals,
            entities: plan.is_panel().then(|| {
                let mut r2s: Vec<f64> =
                    tally.r2s.iter().copied().filter(|r2| !r2.is_nan()).collect();
                Across {
                    share_won: r2s.iter().filter(|&&r2| r2 > 0.0).count() as f64
                        / self.entities as f64,
                    median_r2_oos: median(&mut r2s),
                    largest_contributor: Contributor {
                        entity: tally.largest.0.clone(),
                        share: tally.largest.1 / pooled.squared_error,
                    },
                }
            }),
            groups: self.groups.iter().map(group).collect(),
            steps: match plan.target.steps.len() {
                1 => Vec::new(),
                _ => plan.target.steps.iter().enumerate().map(step).collect(),
            },
            fits: tally.fits,
            exploded: tally.exploded,
            terms: model.terms().zip(&tally.terms).map(term).collect(),
            live: only.map_or(Vec::new(), |it| {
                it.steps.iter().filter_map(|step| it.live(step, at)).collect()
            }),
            in_sample: if only.is_some() { in_sample(0) } else { within_entities },
            strategy: None,
            audit: None,
        }
    }
}
