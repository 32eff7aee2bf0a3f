//! A random forest of regression trees, with the meanings of scikit-learn's.
//!
//! Each feature is sorted once, and a tree grows only the branches that the rows asked about take.
//! A node's randomness comes from its tree's seed and its path, so a branch is the same whichever
//! others are grown.

mod column;
mod grow;
mod split;
mod tree;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

use crate::extent::blank_incomplete;
use column::Column;
use grow::Grower;
use tree::Tree;

/// Threads take at least this many values of the window at a time.
const VALUES_PER_TASK: usize = 1 << 16;
/// About so many single trees' forecasts are held at once, to be summed in order.
const FORECASTS_PER_BATCH: usize = 1 << 22;
/// Whole trees are kept only if they cannot have more leaves than this, which take 48 bytes each.
const MAX_KEPT_LEAVES: usize = 1 << 23;

/// How a [`Forest`] is grown.
#[derive(Clone, Copy, Debug)]
pub struct ForestSettings {
    /// How many trees are averaged.
    pub trees: usize,
    /// The most splits between the root and a leaf.
    pub max_depth: usize,
    /// The fewest distinct rows in a leaf, from 1.
    pub min_leaf: usize,
    /// How many features a split draws. It draws more while all of them are constant in its node.
    pub max_features: usize,
    /// Whether each tree resamples the rows, with replacement.
    pub bootstrap: bool,
}

/// The training rows, as every tree reads them.
struct Training {
    columns: Vec<Column>,
    /// Scaled so that no square overflows.
    target: Vec<f64>,
    settings: ForestSettings,
}

/// A forest on one window, which grows as it is asked for forecasts.
pub struct Forest {
    training: Training,
    /// What the target was divided by: a power of two, so that no bit is lost.
    unit: f64,
    seeds: Vec<u64>,
    asked_before: bool,
    whole_trees: Option<Vec<Tree>>,
}

impl Forest {
    /// Prepares a forest on finite columns of equal length.
    ///
    /// # Panics
    /// Without a feature, or unless there are from 1 to 2³² − 1 rows.
    pub fn new(features: &[&[f64]], target: &[f64], settings: ForestSettings, seed: u64) -> Self {
        assert!(!features.is_empty() && u32::try_from(target.len()).is_ok_and(|rows| rows > 0));
        let columns = features.par_iter().with_min_len(VALUES_PER_TASK.div_ceil(target.len()));
        let columns = columns.map(|values| Column::new(values)).collect();
        let largest = target.iter().fold(f64::MIN_POSITIVE, |most, value| value.abs().max(most));
        let unit = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
        let target = target.iter().map(|value| value / unit).collect();
        let mut random = Random::seed_from_u64(seed);
        Forest {
            training: Training { columns, target, settings },
            unit,
            seeds: (0..settings.trees).map(|_| random.next_u64()).collect(),
            asked_before: false,
            whole_trees: None,
        }
    }

    /// Forecasts from one column for each feature. A row with a NaN gets NaN.
    pub fn forecast(&mut self, features: &[&[f64]], forecasts: &mut [f64]) {
        let columns = self.training.columns.iter().zip(features);
        let asked: Vec<Vec<f32>> = columns.map(|(column, values)| column.round(values)).collect();
        // Who asks twice is likely to ask often, and then whole trees are the cheaper.
        if self.asked_before && self.whole_trees.is_none() && self.fits_in_memory() {
            self.whole_trees = Some(self.grow(&self.seeds, None, |tree| tree));
        }
        self.asked_before = true;

        forecasts.fill(0.0);
        let mut add = |tree: Vec<f64>| forecasts.iter_mut().zip(tree).for_each(|(a, b)| *a += b);
        match &self.whole_trees {
            Some(trees) => trees.iter().map(|tree| tree.forecast(&asked)).for_each(add),
            None => {
                let batch = FORECASTS_PER_BATCH / asked[0].len().max(1);
                for seeds in self.seeds.chunks(batch.max(4 * rayon::current_num_threads())) {
                    let trees = self.grow(seeds, Some(&asked), |tree| tree.forecast(&asked));
                    trees.into_iter().for_each(&mut add);
                }
            }
        }
        for sum in forecasts.iter_mut() {
            *sum = *sum / self.seeds.len() as f64 * self.unit;
        }
        blank_incomplete(features, forecasts);
    }

    fn fits_in_memory(&self) -> bool {
        let Training { target, settings, .. } = &self.training;
        let leaves = (target.len() / settings.min_leaf).min(1 << settings.max_depth.min(30));
        leaves.saturating_mul(settings.trees) <= MAX_KEPT_LEAVES
    }

    /// Grows a tree from each seed, for the rows asked about or else whole, and applies `then`.
    fn grow<T: Send>(
        &self,
        seeds: &[u64],
        asked: Option<&[Vec<f32>]>,
        then: impl Fn(Tree) -> T + Sync,
    ) -> Vec<T> {
        let values = self.training.columns.len() * self.training.target.len();
        let seeds = seeds.par_iter().with_min_len(VALUES_PER_TASK.div_ceil(values));
        let grower = || Grower::new(&self.training, asked);
        seeds.map_init(grower, |grower, &seed| then(grower.grow(seed))).collect()
    }
}
