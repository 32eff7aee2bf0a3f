//! The Adam optimiser, with scikit-learn's constants.

use super::layers::Parameters;

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;
/// Gradients below this move nothing. Dropping them keeps the weights of a dead unit from decaying
/// into subnormal numbers, on which many processors are a hundred times slower.
const NEGLIGIBLE: f32 = 1e-15;

pub(super) struct Adam {
    learning_rate: f64,
    /// Each decay to the power of the number of steps.
    decayed: (f64, f64),
    means: Parameters,
    squares: Parameters,
}

impl Adam {
    pub(super) fn new(learning_rate: f64, zeros: &Parameters) -> Self {
        Adam { learning_rate, decayed: (1.0, 1.0), means: zeros.clone(), squares: zeros.clone() }
    }

    pub(super) fn step(&mut self, parameters: &mut Parameters, gradient: &Parameters) {
        self.decayed.0 *= f64::from(MEAN_DECAY);
        self.decayed.1 *= f64::from(SQUARE_DECAY);
        let rate = self.learning_rate * (1.0 - self.decayed.1).sqrt() / (1.0 - self.decayed.0);
        let moments = self.means.parts_mut().zip(self.squares.parts_mut());
        for ((values, slopes), (means, squares)) in
            parameters.parts_mut().zip(gradient.parts()).zip(moments)
        {
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || update(values, slopes, means, squares, rate as f32),
            );
        }
    }
}

#[inline(always)]
fn update(values: &mut [f32], slopes: &[f32], means: &mut [f32], squares: &mut [f32], rate: f32) {
    let flush = |value: f32| if value.abs() < NEGLIGIBLE { 0.0 } else { value };
    for ((value, &slope), (mean, square)) in
        values.iter_mut().zip(slopes).zip(means.iter_mut().zip(squares))
    {
        let slope = flush(slope);
        *mean = flush(MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * slope);
        *square = (SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * slope * slope)
            .max(NEGLIGIBLE * NEGLIGIBLE);
        *value -= rate * *mean / (square.sqrt() + EPSILON);
    }
}
