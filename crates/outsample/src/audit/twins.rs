//! Each model beside a twin that differs in one thing: overlap, delay, or a column of noise.

use outsample_kernels::Span;

use super::Auditor;
use crate::backtest::Extras;
use crate::formula::{Feature, FeatureValues, Graph};
use crate::model::Method;
use crate::plan::{Model, Plan, Sample};
use crate::progress::Share;
use crate::run::tally_entities;
use crate::score::Scores;
use crate::summary::{Delay, Noise, Twin};
use crate::{EntityResult, Result};

/// A result has collapsed if less than this share of it is left.
const COLLAPSE: f64 = 1.0 / 3.0;
/// The most features that are delayed one at a time.
const MOST_SUSPECTS: usize = 50;
/// A stream of `noise` that no study is likely to use.
const NOISE_STREAM: f64 = 999_999_937.0;
/// How many of a noise column's t-scores the summary keeps.
const KEPT_T_SCORES: usize = 500;

/// A plan with further models, and the place of each model's twin among them.
struct Twinned {
    plan: Plan,
    twins: Vec<Option<usize>>,
}

impl Twinned {
    /// `alter` returns false for a model that has no twin. A twin keeps its model's name, and so
    /// its random streams.
    fn new(original: &Plan, mut alter: impl FnMut(&mut Model, &mut Graph) -> bool) -> Self {
        let (mut plan, mut twins) = (original.clone(), vec![None; original.models.len()]);
        let is_average = |at: &usize| matches!(original.models[*at].method, Method::Average(_));
        let (averages, others): (Vec<usize>, Vec<usize>) = (0..twins.len()).partition(is_average);
        for at in others.into_iter().chain(averages) {
            let mut twin = original.models[at].clone();
            let differs = match &mut twin.method {
                Method::Average(average) => {
                    let differs = average.members.iter().any(|&member| twins[member].is_some());
                    average
                        .members
                        .iter_mut()
                        .for_each(|member| *member = twins[*member].unwrap_or(*member));
                    differs
                }
                _ => twin.recursion.is_none() && alter(&mut twin, &mut plan.graph),
            };
            if differs {
                twins[at] = Some(plan.models.len());
                plan.models.push(twin);
            }
        }
        plan.recompile();
        Twinned { plan, twins }
    }
}

fn delay(feature: &mut Feature, graph: &mut Graph) {
    if let FeatureValues::Formula(node) = &mut feature.values {
        *node = graph.apply("lag", &[*node], &[1.0]);
    }
}

fn twin(own: &Scores, twin: &Scores) -> Twin {
    Twin {
        n: twin.n,
        r2_oos: twin.r2_oos,
        corr2: twin.corr2,
        hits: twin.hits,
        own_r2_oos: own.r2_oos,
        own_hits: own.hits,
    }
}

impl Auditor<'_> {
    /// Every model's scores; none if the added models leave nothing to score.
    fn scores(&self, plan: &Plan, share: Share<'_>) -> Result<Option<Vec<Scores>>> {
        if plan.models.len() == self.plan.models.len() {
            return share.done().map(|()| None);
        }
        Ok(self
            .try_tally(plan, share)?
            .map(|it| it.models.iter().map(|it| it.sums().scores()).collect()))
    }

    fn compare_twins(&self, twinned: &Twinned, share: Share<'_>) -> Result<Vec<Option<Twin>>> {
        let scores = self.scores(&twinned.plan, share)?;
        let compare = |(at, place): (usize, &Option<usize>)| {
            let scores = scores.as_ref().filter(|_| !self.plan.looks_ahead(at))?;
            Some(twin(&scores[at], &scores[(*place)?]))
        };
        Ok(twinned.twins.iter().enumerate().map(compare).collect())
    }

    pub(super) fn overlap(&self, share: Share<'_>) -> Result<Vec<Option<Twin>>> {
        let overlaps = self.plan.longest_horizon() > 1;
        let leak = |model: &mut Model, _: &mut Graph| {
            overlaps && model.method.is_fitted() && std::mem::replace(&mut model.purge, false)
        };
        self.compare_twins(&Twinned::new(self.plan, leak), share)
    }

    pub(super) fn delay(&self, share: Share<'_>) -> Result<Vec<Option<Delay>>> {
        let twinned = Twinned::new(self.plan, |model, graph| {
            model.features.iter_mut().for_each(|feature| delay(feature, graph));
            model.purge && !model.features.is_empty()
        });
        let judge = |(at, twin): (usize, Option<Twin>)| {
            let Some(twin) = twin else { return Ok(None) };
            let collapses = twin.own_r2_oos > 0.0 && twin.r2_oos < COLLAPSE * twin.own_r2_oos;
            let feature = if collapses { self.most_urgent(at, share.part(0, 1))? } else { None };
            Ok(Some(Delay { twin, collapses, feature }))
        };
        self.compare_twins(&twinned, share)?.into_iter().enumerate().map(judge).collect()
    }

    /// The feature whose delay alone costs a model most.
    fn most_urgent(&self, at: usize, share: Share<'_>) -> Result<Option<String>> {
        let (mut plan, model) = (self.plan.clone(), &self.plan.models[at]);
        if !(2..=MOST_SUSPECTS).contains(&model.features.len()) {
            return Ok(model
                .features
                .first()
                .filter(|_| model.features.len() == 1)
                .map(|it| it.name.clone()));
        }
        for feature in 0..model.features.len() {
            let mut twin = model.clone();
            delay(&mut twin.features[feature], &mut plan.graph);
            plan.models.push(twin);
        }
        plan.recompile();
        let scores = self.scores(&plan, share)?.into_iter().flatten().skip(self.plan.models.len());
        let worst = scores.zip(&model.features).min_by(|a, b| a.0.r2_oos.total_cmp(&b.0.r2_oos));
        Ok(worst.map(|(_, feature)| feature.name.clone()))
    }

    /// For each model that has t-scores, how a column of each kind of noise fares in it.
    pub(super) fn noise(&self, share: Share<'_>) -> Result<Vec<Vec<Noise>>> {
        let mut found = vec![Vec::new(); self.plan.models.len()];
        for name in ["noise()", "fresh_noise()"] {
            let cutoff = |model: &Model| model.method.linear()?.t_cutoff();
            let Twinned { plan, twins } = Twinned::new(self.plan, |model, graph| {
                let values = match name {
                    "noise()" => FeatureValues::Formula(graph.apply("noise", &[], &[NOISE_STREAM])),
                    _ => FeatureValues::FreshNoise,
                };
                model.features.push(Feature { name: name.into(), values });
                cutoff(model).is_some()
            });
            let pairs = twins
                .iter()
                .enumerate()
                .filter_map(|(at, twin)| Some((at, (*twin)?, cutoff(&plan.models[at])?)));
            let mut pairs: Vec<_> = pairs.map(|pair| (pair, Vec::new())).collect();
            if pairs.is_empty() {
                break;
            }
            let (plan, extras) =
                (self.thinned(plan.clone()), Extras { fits: true, ..Extras::NONE });
            let tally =
                tally_entities(&plan, self.timeline, (extras, true), share.part(1, 2), |results| {
                    for ((_, twin, _), t_scores) in &mut pairs {
                        t_scores
                            .extend(results.iter().flat_map(|it| last_t_scores(&plan, it, *twin)));
                    }
                    Ok(())
                });
            match tally {
                Err(error) if error.is_shortage() => continue,
                tally => tally?,
            };
            for ((at, _, cutoff), t_scores) in pairs {
                found[at].push(Noise::of(name, cutoff, &t_scores));
            }
        }
        Ok(found)
    }

    /// Fresh noise shares nothing between windows, so a long study is refitted only so often as to
    /// give a few thousand of them, or fewer if they are very long.
    fn thinned(&self, mut plan: Plan) -> Plan {
        let rows = self.timeline.typical_rows();
        let length =
            |model: &Model| if let Span::Rolling(pairs) = model.span { pairs } else { rows / 2 };
        let longest = plan.models.iter().filter(|it| it.method.is_fitted()).map(length).max();
        let wanted = (10_000_000 / longest.unwrap_or(1).max(1)).clamp(100, 5000);
        if !matches!(plan.sample, Sample::Holdout(_)) {
            let fits = self.tally.models.iter().map(|model| model.fits).max().unwrap_or(0);
            plan.refit_every *= fits.div_ceil(wanted).max(1);
        }
        plan
    }
}

/// The t-scores of a model's last term, in every fit of the first step.
fn last_t_scores<'a>(
    plan: &Plan,
    result: &'a EntityResult,
    model: usize,
) -> impl Iterator<Item = f64> + use<'a> {
    let term = plan.models[model].terms().count() - 1;
    let batches = result.steps.tracks(model)[0].fits.iter().flat_map(|table| &table.batches);
    batches.flat_map(move |batch| batch.t_scores(term)).copied()
}

impl Noise {
    /// A t-score is missing where selection dropped the column.
    fn of(name: &str, cutoff: f64, t_scores: &[f64]) -> Self {
        let count = |test: &dyn Fn(f64) -> bool| t_scores.iter().filter(|&&t| test(t)).count();
        let (fits, kept) = (t_scores.len(), count(&|t| !t.is_nan()));
        Noise {
            name: name.into(),
            fits,
            kept,
            cutoff,
            share_passed: count(&|t| t.abs() >= cutoff) as f64 / fits as f64,
            sign_stability: count(&|t| t > 0.0).max(count(&|t| t < 0.0)) as f64 / kept as f64,
            t_scores: t_scores
                .iter()
                .copied()
                .step_by(fits.div_ceil(KEPT_T_SCORES).max(1))
                .collect(),
        }
    }
}
