//! The Adam optimiser, with scikit-learn's constants.

use pulp::{Simd, WithSimd};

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
            let update = Update { values, slopes, means, squares, rate: rate as f32 };
            pulp::Arch::new().dispatch(update);
        }
    }
}

struct Update<'a> {
    values: &'a mut [f32],
    slopes: &'a [f32],
    means: &'a mut [f32],
    squares: &'a mut [f32],
    rate: f32,
}

impl WithSimd for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Update { values, slopes, means, squares, rate } = self;
        let length = values.len();
        let (slopes, means, squares) =
            (&slopes[..length], &mut means[..length], &mut squares[..length]);
        let flush = |value: f32| if value.abs() < NEGLIGIBLE { 0.0 } else { value };
        for at in 0..length {
            let slope = flush(slopes[at]);
            means[at] = flush(MEAN_DECAY * means[at] + (1.0 - MEAN_DECAY) * slope);
            squares[at] = (SQUARE_DECAY * squares[at] + (1.0 - SQUARE_DECAY) * slope * slope)
                .max(NEGLIGIBLE * NEGLIGIBLE);
            values[at] -= rate * means[at] / (squares[at].sqrt() + EPSILON);
        }
    }
}
