//! A studentised block bootstrap of a model's gains over the benchmark, period by period.

use crate::random;
use crate::score::{mean, overlap_lags, t_score};

/// With fewer blocks than this, resampling says nothing.
const LEAST_BLOCKS: usize = 6;

/// The t-score of some gains, and those of gains like them whose true mean is zero.
pub(crate) struct Resampled {
    pub(crate) score: f64,
    pub(crate) draws: Vec<f64>,
}

/// None if there are too few periods. `span` is the number of periods that one outcome covers.
/// Series of equal length are resampled in step, so that their draws can be compared.
pub(crate) fn resample(
    gains: &[f64],
    span: usize,
    (seed, draws): (u64, usize),
) -> Option<Resampled> {
    let periods = gains.len();
    let length = (overlap_lags(span) + 1).max((periods as f64).cbrt().ceil() as usize);
    let blocks = periods / length;
    if blocks < LEAST_BLOCKS {
        return None;
    }
    // Blocks wrap around, so that every period is drawn equally often.
    let centre = mean(gains);
    let mut running = vec![0.0];
    for gain in gains.iter().chain(&gains[..length]) {
        running.push(running[running.len() - 1] + (gain - centre));
    }
    let seed = random::mix_name(seed, "bootstrap");
    let draw = |draw: usize| {
        let (seed, mut sum, mut squares) = (random::mix(seed, draw as u64), 0.0, 0.0);
        for block in 0..blocks {
            let start = random::below(random::mix(seed, block as u64), periods);
            let total = running[start + length] - running[start];
            (sum, squares) = (sum + total, squares + total * total);
        }
        // Götze and Künsch: the standard error comes from the blocks themselves.
        sum / (squares - sum * sum / blocks as f64).sqrt()
    };
    Some(Resampled { score: t_score(gains, length - 1), draws: (0..draws).map(draw).collect() })
}
