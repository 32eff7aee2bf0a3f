//! The passes of a batch through a network, forward and back.

use pulp::{Arch, Simd, WithSimd};

use super::layers::{Layer, Parameters};
use super::matrix::{Left, Matrix, dot};

/// The rows of one batch, at every layer.
pub(super) struct Batch {
    /// The features, and then what each hidden layer makes of them.
    activations: Vec<Matrix>,
    /// For each hidden layer, the slope of the loss at its units.
    slopes: Vec<Matrix>,
    /// For each hidden layer but the first, its weights transposed.
    transposed: Vec<Matrix>,
    outputs: Vec<f32>,
}

impl Batch {
    pub(super) fn new(widths: &[usize], rows: usize) -> Self {
        let layers = || widths.iter().map(|&width| Matrix::zeros(rows, width));
        Batch {
            activations: layers().collect(),
            slopes: layers().skip(1).collect(),
            transposed: widths[1..].windows(2).map(|it| Matrix::zeros(it[1], it[0])).collect(),
            outputs: vec![0.0; rows],
        }
    }

    pub(super) fn features_mut(&mut self) -> &mut Matrix {
        &mut self.activations[0]
    }

    /// The network's outputs for the first `rows` rows of the features.
    pub(super) fn forward(&mut self, parameters: &Parameters, rows: usize) -> &[f32] {
        Arch::new().dispatch(Forward { batch: self, parameters, rows });
        &self.outputs[..rows]
    }

    /// Returns the loss, (Σ error² + `alpha` Σ weight²) / (2 × rows), and sets its `gradient`.
    pub(super) fn loss(
        &mut self,
        parameters: &Parameters,
        target: &[f32],
        alpha: f32,
        gradient: &mut Parameters,
    ) -> f64 {
        let (rows, share) = (target.len(), 1.0 / target.len() as f32);
        self.forward(parameters, rows);
        let mut errors = 0.0;
        for (output, actual) in self.outputs.iter_mut().zip(target) {
            let error = *output - actual;
            errors += f64::from(error * error);
            *output = share * error;
        }
        let backward = Backward { batch: self, parameters, rows, decay: alpha * share, gradient };
        (errors + f64::from(alpha * Arch::new().dispatch(backward))) / (2 * rows) as f64
    }

    /// `outputs` holds the slope of the loss at each row's output.
    #[inline(always)]
    fn back_through_output<S: Simd>(
        &mut self,
        simd: S,
        layer: &Layer,
        rows: usize,
        gradient: &mut Layer,
    ) {
        let (units, width) = self.activations[self.slopes.len()].registers::<S>(rows);
        let outputs = &self.outputs[..rows];
        for (column, out) in gradient.weights.registers_mut::<S>(1).iter_mut().enumerate() {
            let mut sum = simd.splat_f32s(0.0);
            for (row, &slope) in outputs.iter().enumerate() {
                sum = simd.mul_add_f32s(simd.splat_f32s(slope), units[row * width + column], sum);
            }
            *out = sum;
        }
        gradient.biases.row_mut(0)[0] = outputs.iter().sum();
        if let Some(below) = self.slopes.last_mut() {
            let below = below.registers_mut::<S>(rows);
            for (column, &weight) in layer.weights.registers::<S>(1).0.iter().enumerate() {
                for (row, &slope) in outputs.iter().enumerate() {
                    below[row * width + column] = simd.mul_f32s(simd.splat_f32s(slope), weight);
                }
            }
        }
    }

    /// `slopes[at]` holds the slope of the loss at the layer's rectified units.
    #[inline(always)]
    fn back_through<S: Simd>(
        &mut self,
        simd: S,
        at: usize,
        layer: &Layer,
        rows: usize,
        gradient: &mut Layer,
    ) {
        let (below, above) = self.slopes.split_at_mut(at);
        let (units, width) = self.activations[at + 1].registers::<S>(rows);
        let slopes = above[0].registers_mut::<S>(rows);
        for (column, out) in gradient.biases.registers_mut::<S>(1).iter_mut().enumerate() {
            let mut sum = simd.splat_f32s(0.0);
            for row in 0..rows {
                let at = row * width + column;
                slopes[at] = if_on(simd, units[at], slopes[at]);
                sum = simd.add_f32s(sum, slopes[at]);
            }
            *out = sum;
        }
        let inputs = Left::Transposed(&self.activations[at]);
        gradient.weights.set_product(simd, layer.rows, inputs, &above[0], rows);
        if let Some(below) = below.last_mut() {
            let transposed = &mut self.transposed[at - 1];
            for unit in 0..layer.columns {
                for (input, entry) in transposed.row_mut(unit)[..layer.rows].iter_mut().enumerate()
                {
                    *entry = layer.weights.row(input)[unit];
                }
            }
            below.set_product(simd, rows, Left::Plain(&above[0]), transposed, layer.columns);
        }
    }
}

struct Forward<'a> {
    batch: &'a mut Batch,
    parameters: &'a Parameters,
    rows: usize,
}

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Forward { batch, parameters: Parameters { hidden, output }, rows } = self;
        for (at, layer) in hidden.iter().enumerate() {
            let (below, above) = batch.activations.split_at_mut(at + 1);
            above[0].set_product(simd, rows, Left::Plain(&below[at]), &layer.weights, layer.rows);
            let (units, (biases, width)) =
                (above[0].registers_mut::<S>(rows), layer.biases.registers::<S>(1));
            for (column, &bias) in biases.iter().enumerate() {
                for row in 0..rows {
                    let sum = simd.add_f32s(units[row * width + column], bias);
                    units[row * width + column] = if_on(simd, sum, sum);
                }
            }
        }
        let (units, width) = batch.activations[hidden.len()].registers::<S>(rows);
        let (weights, bias) = (output.weights.registers::<S>(1).0, output.biases.row(0)[0]);
        for (row, value) in batch.outputs[..rows].iter_mut().enumerate() {
            *value = dot(simd, weights, &units[row * width..]) + bias;
        }
    }
}

struct Backward<'a> {
    batch: &'a mut Batch,
    parameters: &'a Parameters,
    rows: usize,
    /// The penalty's slope, for each unit of a weight.
    decay: f32,
    gradient: &'a mut Parameters,
}

impl WithSimd for Backward<'_> {
    /// The sum of the squared weights.
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let Backward { batch, parameters, rows, decay, gradient } = self;
        batch.back_through_output(simd, &parameters.output, rows, &mut gradient.output);
        for (at, layer) in parameters.hidden.iter().enumerate().rev() {
            batch.back_through(simd, at, layer, rows, &mut gradient.hidden[at]);
        }
        let mut squares = 0.0;
        for (layer, slopes) in parameters.layers().zip(gradient.layers_mut()) {
            let (weights, _) = layer.weights.registers::<S>(layer.rows);
            squares += dot(simd, weights, weights);
            for (at, slope) in slopes.weights.registers_mut::<S>(layer.rows).iter_mut().enumerate()
            {
                *slope = simd.mul_add_f32s(simd.splat_f32s(decay), weights[at], *slope);
            }
        }
        squares
    }
}

/// `values` where rectified units are on, and zero elsewhere.
#[inline(always)]
fn if_on<S: Simd>(simd: S, units: S::f32s, values: S::f32s) -> S::f32s {
    let zero = simd.splat_f32s(0.0);
    simd.select_f32s(simd.less_than_f32s(zero, units), values, zero)
}
