//! What is drawn of each model in a study that is no panel.

use outsample::{EntityResult, Plan, RowDate, StepView};

use super::paths::first_scored;
use super::thin::sample;
use super::{Line, Terms};

pub(crate) struct Detail {
    /// The step that all but `gain` is of.
    pub(crate) horizon: usize,
    /// The squared error saved so far, as a share of all the benchmark's. It ends at `r2_oos`.
    pub(crate) gain: Line,
    /// The share of hits among the latest `hit_window` forecasts.
    pub(crate) hit_rate: Line,
    pub(crate) hit_window: usize,
    /// The in-sample fit, and the outcomes that it was fitted to.
    pub(crate) fitted: Option<[Line; 2]>,
    /// A sample of the first step's scored forecasts: each one's date, forecast and outcome.
    pub(crate) cloud: Vec<(RowDate, f64, f64)>,
    /// How many there were to sample from, and their mean residual.
    pub(crate) scored: usize,
    pub(crate) mean_residual: f64,
    pub(crate) terms: Option<Terms>,
    pub(crate) latest_fit: Option<Fit>,
}

/// The dates of one fit.
pub(crate) struct Fit {
    pub(crate) pairs: usize,
    pub(crate) trained_on: [RowDate; 2],
    pub(crate) last_outcome: RowDate,
    /// The rows before the origin whose outcomes had not finished, and were left out.
    pub(crate) purged: usize,
    pub(crate) origin: RowDate,
    pub(crate) horizon: usize,
    pub(crate) outcome: RowDate,
}

impl Detail {
    pub(super) fn new(plan: &Plan, entity: &EntityResult, model: usize, points: usize) -> Self {
        let step = first_scored(entity);
        let (scored, actual) = (step.scored(), step.actual());
        let date = |origin: usize| entity.date(origin + step.horizon());
        let (forecast, outcome) =
            (|at: usize| step.forecast(model, scored[at]), |at: usize| actual[scored[at]]);
        let residual = |at| outcome(at) - forecast(at);
        let kept = sample(scored.len(), points.min(1500), &[&forecast, &outcome, &residual]);
        let (hit_window, hit_rates) = hit_rates(plan, step, model);
        let fits = step.fits(model);
        let fitted = |fitted| [fitted, actual].map(|values| Line::thinned(values, date, points));
        Detail {
            horizon: step.horizon(),
            gain: Line::thinned(&gains(entity, model), |row| entity.date(row), points),
            hit_rate: Line::thinned(&hit_rates, |at| date(scored[at + hit_window - 1]), points),
            hit_window,
            fitted: step.fitted(model).map(fitted),
            cloud: kept.iter().map(|&at| (date(scored[at]), forecast(at), outcome(at))).collect(),
            scored: scored.len(),
            mean_residual: (0..scored.len()).map(residual).sum::<f64>() / scored.len() as f64,
            terms: Terms::new(plan, entity, model, &fits),
            latest_fit: fits.last().map(|fit| Fit {
                pairs: fit.pairs,
                trained_on: fit.trained_on.map(|row| entity.date(row)),
                last_outcome: entity.date(fit.trained_on[1] + fit.horizon),
                purged: (fit.origin - fit.trained_on[1]).min(fit.horizon).saturating_sub(1),
                origin: entity.date(fit.origin),
                horizon: step.horizon(),
                outcome: date(fit.origin),
            }),
        }
    }
}

/// By the row of the outcome, over every step.
fn gains(entity: &EntityResult, model: usize) -> Vec<f64> {
    let mut gains = vec![f64::NAN; first_scored(entity).actual().len()];
    let mut whole = 0.0;
    for step in entity.steps() {
        for &origin in step.scored() {
            let [loss, benchmark] = [step.forecast(model, origin), step.benchmark(origin)]
                .map(|forecast| (step.actual()[origin] - forecast).powi(2));
            let gain = &mut gains[origin + step.horizon()];
            *gain = benchmark - loss + if gain.is_nan() { 0.0 } else { *gain };
            whole += benchmark;
        }
    }
    let mut so_far = 0.0;
    for gain in gains.iter_mut().filter(|gain| !gain.is_nan()) {
        so_far += *gain;
        *gain = so_far / whole;
    }
    gains
}

/// A round window of about a fifth of the forecasts, and the share of hits in each such window.
fn hit_rates(plan: &Plan, step: StepView<'_>, model: usize) -> (usize, Vec<f64>) {
    let fifth = (step.scored().len() / 5).max(20);
    let window = fifth - fifth % 10_usize.pow(fifth.ilog10());
    let mut so_far = vec![0];
    for &origin in step.scored() {
        so_far.push(so_far[so_far.len() - 1] + usize::from(step.is_hit(plan, model, origin)));
    }
    let rate = |counts: &[usize]| (counts[window] - counts[0]) as f64 / window as f64;
    (window, so_far.windows(window + 1).map(rate).collect())
}
