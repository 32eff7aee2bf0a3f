//! Plain statistics of a whole sample.

pub(crate) fn mean(x: &[f64]) -> f64 {
    // Taken about the first value, so that a constant has no variance at all.
    let first = x.first().copied().unwrap_or(f64::NAN);
    first + x.iter().map(|x| x - first).sum::<f64>() / x.len() as f64
}

pub(crate) fn centred(x: &[f64]) -> Vec<f64> {
    let mean = mean(x);
    x.iter().map(|x| x - mean).collect()
}

/// The sample covariance.
pub(crate) fn covariance(x: &[f64], y: &[f64]) -> f64 {
    let (x_mean, y_mean) = (mean(x), mean(y));
    x.iter().zip(y).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum::<f64>() / (x.len() as f64 - 1.0)
}

/// As Excel's PERCENTILE.INC. Reorders `x`.
pub(crate) fn quantile(x: &mut [f64], level: f64) -> f64 {
    let Some(last) = x.len().checked_sub(1) else { return f64::NAN };
    let place = level * last as f64;
    let (_, &mut low, above) = x.select_nth_unstable_by(place as usize, f64::total_cmp);
    match place.fract() {
        0.0 => low,
        fraction => low + fraction * (above.iter().copied().fold(f64::INFINITY, f64::min) - low),
    }
}

/// Reorders `x`.
pub(crate) fn median(x: &mut [f64]) -> f64 {
    quantile(x, 0.5)
}
