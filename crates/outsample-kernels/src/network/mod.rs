//! A multilayer perceptron for regression, trained as scikit-learn's is: rectified units, Adam on
//! shuffled batches, and a stop once the training loss stalls.
//!
//! The features and the target are standardised first, after which single precision is ample.

mod adam;
mod batch;
mod layers;
mod matrix;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::extent::{Extent, blank_incomplete};
use adam::Adam;
use batch::Batch;
use layers::Parameters;
use matrix::Matrix;

const BATCH_ROWS: usize = 200;
/// Training stops after more than `PATIENCE` epochs in a row fail to beat the best loss by this.
const TOLERANCE: f64 = 1e-4;
const PATIENCE: usize = 10;

/// How a [`Network`] is trained.
#[derive(Clone, Debug)]
pub struct NetworkSettings {
    /// The units of each hidden layer, from 1.
    pub hidden: Vec<usize>,
    /// The most passes over the rows.
    pub epochs: usize,
    /// The size of Adam's steps.
    pub learning_rate: f64,
    /// The penalty on squared weights.
    pub alpha: f64,
}

/// Gives a column mean 0 and variance 1, or makes it 0 if it is constant.
struct Standard {
    extent: Extent,
    /// Both are of the shrunk values, whose squares cannot overflow.
    mean: f64,
    deviation: f64,
}

impl Standard {
    fn of(values: &[f64]) -> Self {
        let (extent, count) = (Extent::of(values), values.len() as f64);
        let shrunk = || values.iter().map(|&value| extent.shrink(value));
        let mean = shrunk().sum::<f64>() / count;
        let variance = shrunk().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        Standard { extent, mean, deviation: if variance > 0.0 { variance.sqrt() } else { 1.0 } }
    }

    fn score(&self, value: f64) -> f32 {
        ((self.extent.shrink(value) - self.mean) / self.deviation) as f32
    }

    fn restore(&self, score: f32) -> f64 {
        self.extent.restore(self.mean + self.deviation * f64::from(score))
    }
}

/// A trained network.
pub struct Network {
    features: Vec<Standard>,
    target: Standard,
    parameters: Parameters,
    batch: Batch,
    batch_rows: usize,
    epochs: usize,
}

impl Network {
    /// Trains on finite columns of equal length. None if the loss overflows.
    ///
    /// # Panics
    /// Without a feature or a row.
    pub fn train(
        features: &[&[f64]],
        target: &[f64],
        settings: &NetworkSettings,
        seed: u64,
    ) -> Option<Self> {
        assert!(!features.is_empty() && !target.is_empty());
        let widths = [&[features.len()], &settings.hidden[..]].concat();
        let (batch_rows, random) = (BATCH_ROWS.min(target.len()), &mut Random::seed_from_u64(seed));
        let mut network = Network {
            features: features.iter().map(|values| Standard::of(values)).collect(),
            target: Standard::of(target),
            parameters: Parameters::random(&widths, random),
            batch: Batch::new(&widths, batch_rows),
            batch_rows,
            epochs: 0,
        };
        let mut scores = Matrix::zeros(target.len(), features.len());
        standardise(&network.features, features, 0..target.len(), &mut scores);
        let target: Vec<f32> = target.iter().map(|&value| network.target.score(value)).collect();

        let mut gradient = Parameters::zeros(&widths);
        let mut adam = Adam::new(settings.learning_rate, &gradient);
        let mut order: Vec<usize> = (0..target.len()).collect();
        let (mut best, mut stalled) = (f64::INFINITY, 0);
        while network.epochs < settings.epochs && stalled <= PATIENCE {
            if order.len() > batch_rows {
                order.shuffle(random);
            }
            let mut loss = 0.0;
            for rows in order.chunks(batch_rows) {
                let (batch, mut actual) = (&mut network.batch, [0.0; BATCH_ROWS]);
                batch.features_mut().gather(&scores, rows);
                actual.iter_mut().zip(rows).for_each(|(actual, &row)| *actual = target[row]);
                let (actual, alpha) = (&actual[..rows.len()], settings.alpha as f32);
                let share = rows.len() as f64 / target.len() as f64;
                loss += share * batch.loss(&network.parameters, actual, alpha, &mut gradient);
                adam.step(&mut network.parameters, &gradient);
            }
            if !loss.is_finite() {
                return None;
            }
            stalled = if loss > best - TOLERANCE { stalled + 1 } else { 0 };
            best = best.min(loss);
            network.epochs += 1;
        }
        Some(network)
    }

    /// Forecasts from one column for each feature. A row with a NaN gets NaN.
    pub fn forecast(&mut self, features: &[&[f64]], forecasts: &mut [f64]) {
        for (chunk, forecasts) in forecasts.chunks_mut(self.batch_rows).enumerate() {
            let first = chunk * self.batch_rows;
            let rows = first..first + forecasts.len();
            standardise(&self.features, features, rows, self.batch.features_mut());
            let scores = self.batch.forward(&self.parameters, forecasts.len());
            forecasts
                .iter_mut()
                .zip(scores)
                .for_each(|(it, &score)| *it = self.target.restore(score));
        }
        blank_incomplete(features, forecasts);
    }

    /// How many passes over the rows the training took.
    pub fn epochs(&self) -> usize {
        self.epochs
    }

    /// Layer by layer, the weights by input and unit, and then the biases. They apply to
    /// standardised values.
    pub fn parameters(&self) -> Vec<f32> {
        self.parameters.to_vec()
    }
}

fn standardise(
    standards: &[Standard],
    features: &[&[f64]],
    rows: std::ops::Range<usize>,
    scores: &mut Matrix,
) {
    for (at, row) in rows.enumerate() {
        for (score, (standard, values)) in
            scores.row_mut(at).iter_mut().zip(standards.iter().zip(features))
        {
            *score = standard.score(values[row]);
        }
    }
}
