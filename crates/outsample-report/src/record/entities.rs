//! A panel's entities: all of a small panel, and the extremes of a large one.

use outsample::{EntityResult, Plan};
use rayon::prelude::*;

use super::Paths;

/// The bins of R² oos, which are a tenth wide from −1 to 1. The first holds all below −1.
pub(crate) const BINS: usize = 21;
/// The most rows, and about the most figures, in the table of entities.
const MOST_ROWS: usize = 2000;
const MOST_CELLS: usize = 24_000;
/// The most points in each line of an entity, and about the most in all lines of all entities.
const POINTS: usize = 260;
const ALL_POINTS: usize = 200_000;
/// What a line costs apart from its points, in points.
const LINE: usize = 40;

pub(crate) struct Entities {
    seen: usize,
    kept: Vec<Entity>,
    /// For each model, how many of all the entities fell in each bin.
    pub(crate) histograms: Vec<[usize; BINS]>,
}

pub(crate) struct Entity {
    /// Its place in the panel.
    pub(crate) at: usize,
    pub(crate) name: String,
    pub(crate) group: Option<String>,
    pub(crate) n: usize,
    /// Each model's R² oos, and its RMSE: over the mean outcome, for a level.
    pub(crate) scores: Vec<[f64; 2]>,
    /// Its best R² oos, its worst negated, and its largest squared error.
    extremes: [f64; 3],
    /// What its paths add to the page, in points.
    cost: usize,
    pub(crate) paths: Option<Paths>,
    deserves_paths: bool,
}

impl Entities {
    pub(super) fn new(plan: &Plan) -> Self {
        let models = plan.model_names().len();
        Entities { seen: 0, kept: Vec::new(), histograms: vec![[0; BINS]; models] }
    }

    pub(super) fn add(&mut self, plan: &Plan, results: &[EntityResult]) {
        let (first, models) = (self.seen, self.histograms.len());
        // These decide which entities are extreme.
        let honest: Vec<usize> = (0..models).filter(|&model| !plan.looks_ahead(model)).collect();
        let entity = |(at, result)| Entity::new(plan, result, first + at, &honest);
        for entity in results.par_iter().enumerate().map(entity).collect::<Vec<_>>() {
            for (counts, [r2, _]) in self.histograms.iter_mut().zip(&entity.scores) {
                // A bin holds its upper edge, so that a tie with the benchmark is no win.
                counts[((10.0 * r2).ceil() + 10.0) as usize] += usize::from(!r2.is_nan());
            }
            self.kept.push(entity);
            self.seen += 1;
            // At fixed counts, since the length of a wave depends on the number of threads.
            if self.seen.is_multiple_of(MOST_ROWS) {
                self.prune();
            }
        }
        let new = self.kept.par_iter_mut().filter(|it| it.at >= first && it.deserves_paths);
        new.for_each(|it| {
            it.paths = Some(Paths::new(&results[it.at - first], models, POINTS, false))
        });
    }

    /// The entities that the page has room for, the most extreme first: in turn the best, the worst
    /// and the one with most error. Each comes with whether there is room for its paths.
    pub(crate) fn shortlist(&self) -> Vec<(&Entity, bool)> {
        self.ranked().into_iter().map(|(at, is_drawn)| (&self.kept[at], is_drawn)).collect()
    }

    fn ranked(&self) -> Vec<(usize, bool)> {
        let orders = [0, 1, 2].map(|key| {
            let mut order: Vec<usize> = (0..self.kept.len()).collect();
            order.sort_by(|&a, &b| {
                self.kept[b].extremes[key].total_cmp(&self.kept[a].extremes[key])
            });
            order
        });
        let in_turn = (0..self.kept.len()).flat_map(|rank| orders.each_ref().map(|it| it[rank]));
        let (mut is_taken, mut spent) = (vec![false; self.kept.len()], 0);
        let rows = (MOST_CELLS / (2 * self.histograms.len())).clamp(3, MOST_ROWS);
        let afford = |at: usize| {
            let entity = &self.kept[at];
            spent += entity.cost * usize::from(entity.deserves_paths);
            (at, entity.deserves_paths && spent <= ALL_POINTS)
        };
        let distinct = in_turn.filter(|&at| !std::mem::replace(&mut is_taken[at], true));
        distinct.take(rows).map(afford).collect()
    }

    fn prune(&mut self) {
        let mut fates = vec![None; self.kept.len()];
        self.ranked().into_iter().for_each(|(at, is_drawn)| fates[at] = Some(is_drawn));
        let mut fates = fates.into_iter();
        self.kept.retain_mut(|entity| {
            let fate = fates.next().flatten();
            entity.deserves_paths = fate == Some(true);
            entity.paths.take_if(|_| !entity.deserves_paths);
            fate.is_some()
        });
    }
}

impl Entity {
    fn new(plan: &Plan, result: &EntityResult, at: usize, honest: &[usize]) -> Self {
        let models = plan.model_names().len();
        let (mut extremes, mut n) = ([f64::NEG_INFINITY; 3], 0);
        let score = |model: usize| {
            let it = result.scores(plan, model);
            // A model that is the benchmark scores 0 everywhere.
            if (honest.is_empty() || honest.contains(&model)) && it.r2_oos != 0.0 {
                let keys = [it.r2_oos, -it.r2_oos, it.rmse * it.rmse * it.n as f64];
                extremes = std::array::from_fn(|key| extremes[key].max(keys[key]));
            }
            n = it.n;
            [it.r2_oos, if it.smape.is_nan() { it.rmse } else { it.scaled_rmse }]
        };
        let scores = (0..models).map(score).collect();
        let live = result.steps().len();
        Entity {
            at,
            name: result.name().into(),
            group: result.group().map(String::from),
            n,
            scores,
            extremes,
            cost: (models + 2) * (LINE + n.min(POINTS) + 2 * live) + 2 * LINE,
            paths: None,
            deserves_paths: true,
        }
    }
}
