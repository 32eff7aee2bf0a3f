//! A regression for every row of some columns, spread over threads.

use super::{Detail, Fits, OlsSettings, Pairs, SlidingOls, Workspace};
use crate::Span;

/// The result of [`rolling_ols`]: slices with an entry per row. Term 0 is the intercept.
#[derive(Clone, Debug)]
pub struct RollingOls {
    terms: usize,
    columns: Vec<Vec<f64>>,
}

impl RollingOls {
    /// A term's coefficients.
    pub fn params(&self, term: usize) -> &[f64] {
        &self.columns[..self.terms][term]
    }

    /// A term's classic standard errors.
    pub fn std_errors(&self, term: usize) -> &[f64] {
        &self.columns[self.terms..2 * self.terms][term]
    }

    /// A term's t-scores.
    pub fn t_scores(&self, term: usize) -> &[f64] {
        &self.columns[2 * self.terms..3 * self.terms][term]
    }

    /// R².
    pub fn r2(&self) -> &[f64] {
        &self.columns[3 * self.terms]
    }
}

/// Regresses `target` on an intercept and `features` over the window that ends at each row.
pub fn rolling_ols(target: &[f64], features: &[&[f64]], span: Span) -> RollingOls {
    let terms = features.len() + 1;
    let all = Pairs { features, target };
    let complete = |&row: &usize| all.columns(row..row + 1).all(|value| value[0].is_finite());
    let rows: Vec<usize> = (0..target.len()).filter(complete).collect();
    let gather = |column: &[f64]| rows.iter().map(|&row| column[row]).collect::<Vec<_>>();
    let gathered: Vec<_> = all.columns(0..target.len()).map(gather).collect();
    let slices: Vec<_> = gathered.iter().map(Vec::as_slice).collect();
    let pairs = Pairs { features: &slices[..terms - 1], target: slices[terms - 1] };
    let full = |&end: &usize| match span {
        Span::Rolling(length) => {
            length > 0 && end >= length && rows[end - 1] - rows[end - length] < length
        }
        Span::Expanding => end >= terms,
    };
    let ends: Vec<usize> = (1..=rows.len()).filter(full).collect();
    let (settings, mut fits) = (OlsSettings::default(), Fits::default());
    let sliding = SlidingOls::new(pairs, span, &settings);
    sliding.fit(&ends, Detail::Full, &mut Workspace::default(), &mut fits);
    let scatter = |values: &[f64]| {
        let mut column = vec![f64::NAN; target.len()];
        ends.iter().zip(values).for_each(|(&end, &value)| column[rows[end - 1]] = value);
        column
    };
    let per_term = [Fits::estimates, Fits::std_errors, Fits::t_scores];
    let fits = &fits;
    let values = per_term.into_iter().flat_map(|of| (0..terms).map(move |term| of(fits, term)));
    RollingOls { terms, columns: values.chain([fits.r2()]).map(scatter).collect() }
}
