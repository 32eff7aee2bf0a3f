//! How often chance alone does as well as each model did.

use std::ops::Range;

use super::Auditor;
use super::bootstrap::{Resampled, resample};
use super::placebo::{Draw, draw_placebos};
use crate::jobs::{self, Executor, Work};
use crate::model::Baseline;
use crate::plan::{Benchmark, Plan};
use crate::progress::Share;
use crate::score::{Scores, ToleranceHits, Ups, median};
use crate::summary::{LuckMethod, Model, Placebo, Tally, ToleranceP};
use crate::{Frequency, Result, TargetKind};

impl Plan {
    /// Sign flips take away a return's forecastability and nothing else. They would also take away
    /// a level's trend, a benchmark model's skill, and the meaning of a column of forecasts.
    pub(crate) fn luck_method(&self, model: usize) -> LuckMethod {
        let is_plain =
            matches!(self.scoring.benchmark, Benchmark::Baseline(Baseline::Mean | Baseline::Zero));
        match self.target.kind == TargetKind::Return && is_plain && self.timing_is_verified(model) {
            true => LuckMethod::Placebos,
            false => LuckMethod::ResampledLosses,
        }
    }

    /// The baselines that a model must beat too, where losses are resampled. A level's benchmark is
    /// picked before a drift can show. And `mean` is a noisy estimate at first, which any forecast near
    /// zero beats if the truth is zero.
    pub(crate) fn rivals(&self, frequency: Frequency) -> Vec<Baseline> {
        let rivals = match (self.scoring.benchmark, self.target.kind) {
            (Benchmark::BestBaseline, _) => {
                [Baseline::rivals(frequency), &[Baseline::Zero]].concat()
            }
            (Benchmark::Baseline(_), TargetKind::Return) => vec![Baseline::Mean, Baseline::Zero],
            (Benchmark::Baseline(Baseline::Mean), _) => vec![Baseline::Zero],
            _ => Vec::new(),
        };
        rivals.into_iter().filter(|&it| Benchmark::Baseline(it) != self.scoring.benchmark).collect()
    }

    pub(super) fn default_draws(&self, method: LuckMethod) -> usize {
        if self.has_learner() && method == LuckMethod::Placebos { 99 } else { 999 }
    }
}

/// (1 + the draws that scored at least as high) / (1 + the draws). A draw without a score counts
/// against the model, and so does having none itself.
pub(crate) fn p_value(real: f64, draws: impl Iterator<Item = f64>) -> f64 {
    let (all, beaten) =
        draws.fold((1, 0), |(all, beaten), draw| (all + 1, beaten + usize::from(draw < real)));
    (all - beaten) as f64 / all as f64
}

/// The hits beyond those of the same calls made in random order, scaled by their count. Raw hit rates
/// would not compare: sign flips remove skew, and so change how often returns are up.
fn edge(n: usize, hits: usize, ups: Ups) -> f64 {
    let agreeing = ups.forecasts * ups.outcomes + (n - ups.forecasts) * (n - ups.outcomes);
    ((hits * n) as f64 - agreeing as f64) / (n as f64).powf(1.5)
}

/// Raises each of `best` to the draw beside it.
pub(crate) fn keep_best(best: &mut Vec<f64>, draws: impl ExactSizeIterator<Item = f64>) {
    best.resize(best.len().max(draws.len()), f64::NAN);
    best.iter_mut().zip(draws).for_each(|(best, draw)| *best = best.max(draw));
}

impl Auditor<'_> {
    pub(super) fn luck(
        &self,
        executor: Option<&dyn Executor>,
        models: &[Model],
        draws: Option<usize>,
        share: Share<'_>,
    ) -> Result<Vec<Placebo>> {
        let plan = self.plan;
        let methods: Vec<LuckMethod> = (0..models.len()).map(|at| plan.luck_method(at)).collect();
        let mut found: Vec<Option<Placebo>> = vec![None; models.len()];
        let families = [LuckMethod::Placebos, LuckMethod::ResampledLosses].map(|method| {
            (method, (0..models.len()).filter(|&at| methods[at] == method).collect::<Vec<_>>())
        });
        let in_use = families.iter().filter(|(_, family)| !family.is_empty());
        for (method, family) in in_use.clone() {
            let draws = draws.unwrap_or(plan.default_draws(*method));
            let share = share.part(1, in_use.clone().count());
            let results = match method {
                LuckMethod::Placebos => self.placebos(executor, models, family, draws, share)?,
                LuckMethod::ResampledLosses => self.resampled_losses(family, draws, share)?,
            };
            for (&at, mut result) in family.iter().zip(results) {
                // Each family was searched on its own, so two of them share out the level.
                result.p_adjusted =
                    (result.p_adjusted * in_use.clone().count() as f64).clamp(0.0, 1.0);
                found[at] = Some(result);
            }
        }
        Ok(found.into_iter().flatten().collect())
    }

    /// Compares each of `family` with its own draws, and with each draw's best model.
    fn compare(
        &self,
        method: LuckMethod,
        family: &[usize],
        scored: Vec<Resampled>,
    ) -> Vec<Placebo> {
        let mut best = Vec::new();
        for (_, scored) in family.iter().zip(&scored).filter(|(at, _)| !self.plan.looks_ahead(**at))
        {
            keep_best(&mut best, scored.draws.iter().copied());
        }
        let compare = |(&at, Resampled { score, draws }): (&usize, Resampled)| Placebo {
            p: p_value(score, draws.iter().copied()),
            p_adjusted: if self.plan.looks_ahead(at) {
                f64::NAN
            } else {
                p_value(score, best.iter().copied())
            },
            draws: draws.len(),
            score,
            scores: draws,
            ..Placebo::untested(method)
        };
        family.iter().zip(scored).map(compare).collect()
    }

    fn placebos(
        &self,
        executor: Option<&dyn Executor>,
        models: &[Model],
        family: &[usize],
        count: usize,
        share: Share<'_>,
    ) -> Result<Vec<Placebo>> {
        let (timeline, mut draws) = (self.timeline, Vec::<Draw>::new());
        let skipped: Vec<String> = self.skipped.iter().map(|it| it.entity.clone()).collect();
        let elsewhere = executor.map(|it| (it, Work::Placebos { skipped: skipped.clone() }));
        let job = |range: Range<usize>| {
            let share = share.part(range.len(), count);
            draw_placebos((self.plan, timeline), &skipped, range, share)
        };
        let size = (count, timeline.entities() * timeline.typical_rows());
        jobs::in_order(elsewhere, size, share, job, |wave| {
            draws.extend(wave.into_iter().flatten());
            Ok(())
        })?;
        let scored = |&at: &usize| Resampled {
            score: models[at].scores.r2_oos,
            draws: draws.iter().map(|draw| draw.scores[at].r2_oos).collect(),
        };
        let mut results =
            self.compare(LuckMethod::Placebos, family, family.iter().map(scored).collect());
        let bold_edge = |it: &ToleranceHits| edge(it.n, it.hits, it.ups);
        for (&at, result) in family.iter().zip(&mut results) {
            let (real, drawn) = (&models[at].scores, || draws.iter().map(|draw| &draw.scores[at]));
            let mut rates: Vec<f64> =
                drawn().filter(|it| it.n > 0).map(|it| it.hits as f64 / it.n as f64).collect();
            let edge = |it: &Scores| edge(it.n, it.hits, it.ups);
            result.p_hit_rate = p_value(edge(real), drawn().map(edge));
            result.median_hit_rate = median(&mut rates);
            for (place, bold) in real.zero_tolerance.iter().enumerate() {
                let bolder =
                    drawn().filter_map(|it| it.zero_tolerance.get(place)).filter(|it| it.n > 0);
                let p = p_value(bold_edge(bold), bolder.map(bold_edge));
                result.zero_tolerance.push(ToleranceP { tolerance: bold.tolerance, p });
            }
            if let Some(strategy) = &models[at].strategy {
                result.p_sharpe = p_value(
                    strategy.sharpe,
                    draws.iter().map(|draw| draw.sharpes[at].unwrap_or(f64::NAN)),
                );
            }
        }
        Ok(results)
    }

    /// A model gets the p-value of its closest contest.
    fn resampled_losses(
        &self,
        family: &[usize],
        draws: usize,
        share: Share<'_>,
    ) -> Result<Vec<Placebo>> {
        let method = LuckMethod::ResampledLosses;
        let test = |tally: &Tally| {
            let (gains, span) =
                (tally.all_gains(), tally.span(self.plan, self.plan.longest_horizon()));
            let scored =
                family.iter().map(|&at| resample(&gains.of(at), span, (self.plan.seed, draws)));
            Some(self.compare(method, family, scored.collect::<Option<_>>()?))
        };
        let Some(mut closest) = test(self.tally) else {
            return Ok(vec![Placebo::untested(method); family.len()]);
        };
        let clock = self.tally.longest_clock.as_ref().expect("an entity ran");
        let rivals = self.plan.rivals(clock.frequency());
        for &rival in &rivals {
            let mut plan = self.plan.clone();
            plan.scoring.benchmark = Benchmark::Baseline(rival);
            let contests =
                self.try_tally(&plan, share.part(1, rivals.len()))?.and_then(|it| test(&it));
            for (closest, contest) in closest.iter_mut().zip(contests.into_iter().flatten()) {
                if (contest.p_adjusted, contest.p) > (closest.p_adjusted, closest.p) {
                    *closest = Placebo { closest_baseline: Some(rival.name()), ..contest };
                }
            }
        }
        Ok(closest)
    }
}
