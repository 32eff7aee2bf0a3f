//! Which forecasts are scored, and against what.

use serde::{Deserialize, Serialize};

use super::Model;
use crate::formula::Target;
use crate::model::{BASELINES, Baseline, Method};
use crate::score::Coverage;
use crate::study::{Section, Setting};
use crate::time::Cutoff;
use crate::{Result, TargetKind};

/// The last rows of a clock.
#[derive(Clone, Copy)]
pub(crate) enum Tail {
    Last(usize),
    From(Cutoff),
}

/// Which origins a study forecasts from.
#[derive(Clone, Copy)]
pub(crate) enum Sample {
    All,
    Test(Tail),
    Holdout(Tail),
}

/// What forecasts have to beat.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Benchmark {
    Baseline(Baseline),
    /// For each entity, the baseline that had erred least by the first origin.
    BestBaseline,
    Model(usize),
}

/// The `[score]` section.
#[derive(Clone)]
pub(crate) struct Scoring {
    pub(crate) benchmark: Benchmark,
    pub(crate) zero_tolerances: Vec<f64>,
    pub(crate) coverage: Coverage,
}

impl Sample {
    pub(super) fn read(backtest: &Section<'_>) -> Result<Self> {
        let Some(holdout) = backtest.given("holdout") else {
            return Ok(backtest.optional("test", read_tail)?.map_or(Sample::All, Sample::Test));
        };
        let refits = backtest.given("refit_every").filter(|it| it.as_number() != Some(1.0));
        match backtest.given("test").or(refits) {
            Some(other) => Err(other
                .error(format!(
                    "`{}` is about many origins, and `holdout` has only one",
                    other.key()
                ))
                .mend("remove one of the two")),
            None => Ok(Sample::Holdout(read_tail(&holdout)?)),
        }
    }
}

fn read_tail(setting: &Setting<'_>) -> Result<Tail> {
    match (setting.as_number(), setting.date()) {
        (Some(_), _) => Ok(Tail::Last(setting.count(1)?)),
        (None, Ok(date)) => Ok(Tail::From(date)),
        (None, Err(_)) => Err(setting.expected("a count or a date such as 2020-12-31")),
    }
}

impl Scoring {
    pub(super) fn read(score: &Section<'_>, target: &Target, models: &[Model]) -> Result<Self> {
        let tolerance = |setting: &Setting<'_>| setting.number(0.0.., "a number from 0");
        let share = f64::MIN_POSITIVE..1.0;
        Ok(Scoring {
            benchmark: read_benchmark(score, target, models)?,
            zero_tolerances: score
                .list("zero_tolerance")
                .iter()
                .map(tolerance)
                .collect::<Result<_>>()?,
            coverage: Coverage::new(
                score.get("interval").number(share, "between 0 and 1, such as 0.9")?,
            ),
        })
    }
}

fn read_benchmark(score: &Section<'_>, target: &Target, models: &[Model]) -> Result<Benchmark> {
    let Some(setting) = score.given("benchmark") else {
        return Ok(match target.kind {
            TargetKind::Return => Benchmark::Baseline(Baseline::Mean),
            TargetKind::Level => Benchmark::BestBaseline,
        });
    };
    let of_models = models.iter().enumerate().map(|(at, model)| match model.method {
        Method::Baseline(it) if model.floor.is_none() => (&*model.name, Benchmark::Baseline(it)),
        _ => (&*model.name, Benchmark::Model(at)),
    });
    let baselines = BASELINES.map(|baseline| (baseline.name(), Benchmark::Baseline(baseline)));
    setting.choice(&of_models.chain(baselines).collect::<Vec<_>>())
}
