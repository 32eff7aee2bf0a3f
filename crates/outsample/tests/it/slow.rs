//! Plain, slow answers that share no code with the engine.

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn std(values: &[f64]) -> f64 {
    let centre = mean(values);
    (values.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / (values.len() - 1) as f64).sqrt()
}

pub(crate) fn quantile(values: &[f64], level: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = level * (sorted.len() - 1) as f64;
    let (low, high) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    low + place.fract() * (high - low)
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Least squares by inverting the normal equations.
pub(crate) struct Ols {
    pub(crate) estimates: Vec<f64>,
    pub(crate) inverse: Vec<Vec<f64>>,
    pub(crate) residuals: Vec<f64>,
}

impl Ols {
    pub(crate) fn fit(rows: &[Vec<f64>], target: &[f64]) -> Self {
        let terms = rows[0].len();
        let product = |i: usize, j: usize| rows.iter().map(|row| row[i] * row[j]).sum::<f64>();
        let augmented = |i| {
            (0..terms).map(|j| product(i, j)).chain((0..terms).map(|j| f64::from(i == j))).collect()
        };
        let mut matrix: Vec<Vec<f64>> = (0..terms).map(augmented).collect();
        for at in 0..terms {
            let pivot: Vec<f64> = matrix[at].iter().map(|x| x / matrix[at][at]).collect();
            for row in &mut matrix {
                *row = row.iter().zip(&pivot).map(|(x, p)| x - row[at] * p).collect();
            }
            matrix[at] = pivot;
        }
        let inverse: Vec<Vec<f64>> = matrix.iter().map(|row| row[terms..].to_vec()).collect();
        let moment = |i: usize| rows.iter().zip(target).map(|(row, y)| row[i] * y).sum();
        let moments: Vec<f64> = (0..terms).map(moment).collect();
        let estimates: Vec<f64> = inverse.iter().map(|row| dot(row, &moments)).collect();
        let residuals = rows.iter().zip(target).map(|(row, y)| y - dot(row, &estimates)).collect();
        Ols { estimates, inverse, residuals }
    }

    pub(crate) fn variance(&self) -> f64 {
        dot(&self.residuals, &self.residuals) / (self.residuals.len() - self.estimates.len()) as f64
    }

    pub(crate) fn std_error(&self, term: usize) -> f64 {
        (self.variance() * self.inverse[term][term]).sqrt()
    }

    pub(crate) fn newey_west_error(&self, rows: &[Vec<f64>], term: usize, lags: usize) -> f64 {
        let scores: Vec<f64> = rows
            .iter()
            .zip(&self.residuals)
            .map(|(row, e)| dot(&self.inverse[term], row) * e)
            .collect();
        bartlett_sum(&scores, lags).sqrt()
    }
}

/// The sum of all products of `values` up to `lags` apart, with Bartlett's weights.
pub(crate) fn bartlett_sum(values: &[f64], lags: usize) -> f64 {
    let weighted =
        |lag: usize| (1.0 - lag as f64 / (lags + 1) as f64) * dot(values, &values[lag..]);
    weighted(0) + 2.0 * (1..=lags).map(weighted).sum::<f64>()
}
