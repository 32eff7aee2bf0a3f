//! One fit on all the pairs: hindsight, to set beside the walk-forward results.

use outsample_kernels::elementwise::finite_or_missing;

use super::driver::Driver;
use super::results::InSample;
use super::scratch::with_scratch;
use crate::model::{Learner, Linear, Regression, fitted_values};
use crate::plan::Model;
use crate::{Result, random};

impl Driver<'_> {
    pub(super) fn linear_in_sample(&self, linear: &dyn Linear, backward: &[f64]) -> InSample {
        let window = self.schedule.in_sample();
        let fit = with_scratch(|workspace, _| linear.regress(&window, workspace));
        self.in_sample(fitted_values(&fit.estimates, &window), backward, Some(fit))
    }

    pub(super) fn learner_in_sample(
        &self,
        learner: &dyn Learner,
        backward: &[f64],
    ) -> Result<InSample> {
        let window = self.schedule.in_sample();
        let mut fitted = vec![0.0; window.target().len()];
        let seed = random::mix_name(self.stream, &self.model.name);
        learner.fit(&window, seed)?.hindsight(window.features(), &mut fitted)?;
        Ok(self.in_sample(fitted, backward, None))
    }

    fn in_sample(&self, at_pairs: Vec<f64>, backward: &[f64], fit: Option<Regression>) -> InSample {
        let mut fitted = vec![f64::NAN; backward.len()];
        let pairs = self.schedule.in_sample_rows().iter().zip(at_pairs);
        pairs.for_each(|(&row, value)| fitted[row] = finite_or_missing(value));
        InSample::new(self.model, fitted, (backward, self.schedule.horizon()), fit)
    }
}

impl InSample {
    /// Keeps the values of `fitted` whose outcomes lie within `backward`.
    pub(super) fn new(
        model: &Model,
        mut fitted: Vec<f64>,
        (backward, horizon): (&[f64], usize),
        regression: Option<Regression>,
    ) -> Self {
        let outcomes = backward.get(horizon..).unwrap_or_default();
        fitted[outcomes.len()..].fill(f64::NAN);
        fitted
            .iter_mut()
            .zip(outcomes)
            .filter(|(_, a)| a.is_nan())
            .for_each(|(f, _)| *f = f64::NAN);
        model.apply_floor(&mut fitted);
        let pairs = || fitted.iter().zip(outcomes).filter(|(fitted, _)| !fitted.is_nan());
        let (count, sum) = pairs().fold((0, 0.0), |(count, sum), (_, a)| (count + 1, sum + a));
        let mean = sum / count as f64;
        let squares = pairs().fold([0.0; 2], |[unexplained, total], (f, a)| {
            [unexplained + (a - f).powi(2), total + (a - mean).powi(2)]
        });
        let own_r2 = regression.as_ref().filter(|_| model.floor.is_none()).map(|fit| fit.r2);
        let r2 = own_r2.unwrap_or(1.0 - squares[0] / squares[1]);
        InSample { horizon, pairs: count, r2, squares, fitted, regression }
    }
}
