//! What a summary adds for a panel.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Scores;

/// The entities of a panel.
#[derive(Clone, Debug, Serialize)]
pub struct Panel {
    /// How many were scored.
    pub entities: usize,
    /// For how many of them each benchmark served.
    pub benchmarks: BTreeMap<String, usize>,
    /// Those that no model was scored on.
    pub skipped: Vec<Skipped>,
}

/// An entity that could not be tested.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skipped {
    /// Its name.
    pub entity: String,
    /// Why not.
    pub reason: String,
}

/// How a model did from entity to entity, which pooled scores hide.
#[derive(Clone, Debug, Serialize)]
pub struct Across {
    /// The median entity's `r2_oos`.
    pub median_r2_oos: f64,
    /// The share of entities on which it beat the benchmark.
    pub share_won: f64,
    /// The entity that weighs most in the pooled scores.
    pub largest_contributor: Contributor,
}

/// An entity's part in the pooled scores.
#[derive(Clone, Debug, Serialize)]
pub struct Contributor {
    /// Its name.
    pub entity: String,
    /// Its share of the model's squared error.
    pub share: f64,
}

/// A model's results on one group of entities.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    /// The group.
    pub name: String,
    /// How many of its entities were scored.
    pub entities: usize,
    /// Their pooled scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// For a level, the benchmark's `scaled_rmse`.
    pub benchmark_scaled_rmse: f64,
}
