//! A network's weights, and the passes of a batch through them, forward and back.

use std::iter::once;

use pulp::Arch;
use rand::RngExt;

use super::Random;
use super::matrix::{Left, Matrix, combine, dot};

/// One layer's weights, in rows, and its biases.
#[derive(Clone)]
struct Layer {
    rows: usize,
    columns: usize,
    weights: Matrix,
    biases: Matrix,
}

impl Layer {
    fn zeros(rows: usize, columns: usize, units: usize) -> Self {
        let (weights, biases) = (Matrix::zeros(rows, columns), Matrix::zeros(1, units));
        Layer { rows, columns, weights, biases }
    }

    /// Glorot's uniform start.
    fn randomise(&mut self, units: usize, random: &mut Random) {
        let inputs = self.rows * self.columns / units;
        let bound = (6.0 / (inputs + units) as f32).sqrt();
        let mut draw = |row: &mut [f32]| row.fill_with(|| random.random_range(-bound..bound));
        (0..self.rows).for_each(|row| draw(&mut self.weights.row_mut(row)[..self.columns]));
        draw(&mut self.biases.row_mut(0)[..units]);
    }
}

/// A number for every weight and bias: its value, its gradient or a moment of that.
#[derive(Clone)]
pub(super) struct Parameters {
    /// A row for each input, and a column for each unit.
    hidden: Vec<Layer>,
    /// The single unit's weights lie in one row, which fills the registers as a column would not.
    output: Layer,
}

impl Parameters {
    /// `widths` counts the features, and then each hidden layer's units.
    pub(super) fn zeros(widths: &[usize]) -> Self {
        Parameters {
            hidden: widths.windows(2).map(|it| Layer::zeros(it[0], it[1], it[1])).collect(),
            output: Layer::zeros(1, widths[widths.len() - 1], 1),
        }
    }

    pub(super) fn random(widths: &[usize], random: &mut Random) -> Self {
        let mut parameters = Self::zeros(widths);
        parameters.hidden.iter_mut().for_each(|layer| layer.randomise(layer.columns, random));
        parameters.output.randomise(1, random);
        parameters
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.hidden.iter().chain(once(&self.output))
    }

    fn layers_mut(&mut self) -> impl Iterator<Item = &mut Layer> {
        self.hidden.iter_mut().chain(once(&mut self.output))
    }

    /// Every number, and some padding.
    pub(super) fn parts(&self) -> impl Iterator<Item = &[f32]> {
        self.layers().flat_map(|it| [it.weights.top(it.rows), it.biases.top(1)])
    }

    pub(super) fn parts_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.layers_mut().flat_map(|it| [it.weights.top_mut(it.rows), it.biases.top_mut(1)])
    }

    /// Every number: layer by layer, the weights by input and unit, and then the biases.
    pub(super) fn to_vec(&self) -> Vec<f32> {
        let units = self.hidden.iter().map(|layer| layer.columns).chain(once(1));
        let mut all = Vec::new();
        for (layer, units) in self.layers().zip(units) {
            (0..layer.rows).for_each(|row| all.extend(&layer.weights.row(row)[..layer.columns]));
            all.extend(&layer.biases.row(0)[..units]);
        }
        all
    }
}

/// The rows of one batch, at every layer.
pub(super) struct Batch {
    /// The features, and then what each hidden layer makes of them.
    activations: Vec<Matrix>,
    /// For each hidden layer, the slope of the loss at its units, before they are rectified.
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
        Arch::new().dispatch(
            #[inline(always)]
            || {
                for (at, layer) in parameters.hidden.iter().enumerate() {
                    let (below, above) = self.activations.split_at_mut(at + 1);
                    let (units, biases) = (&mut above[0], layer.biases.row(0));
                    units.set_product(rows, Left::Plain(&below[at]), &layer.weights, layer.rows);
                    for row in 0..rows {
                        combine(units.row_mut(row), biases, |sum, bias| {
                            if_on(sum + bias, sum + bias)
                        });
                    }
                }
                let (last, output) =
                    (&self.activations[parameters.hidden.len()], &parameters.output);
                let (weights, bias) = (output.weights.row(0), output.biases.row(0)[0]);
                for (row, value) in self.outputs[..rows].iter_mut().enumerate() {
                    *value = dot(last.row(row), weights) + bias;
                }
            },
        );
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
        Arch::new().dispatch(
            #[inline(always)]
            || {
                let mut squares = 0.0;
                for (output, actual) in self.outputs.iter_mut().zip(target) {
                    let error = *output - actual;
                    squares += f64::from(error * error);
                    *output = share * error;
                }
                self.back_through_output(&parameters.output, rows, &mut gradient.output);
                for at in (0..parameters.hidden.len()).rev() {
                    self.back_through(at, &parameters.hidden[at], rows, &mut gradient.hidden[at]);
                }
                for (layer, slopes) in parameters.layers().zip(gradient.layers_mut()) {
                    let (weights, decay) = (layer.weights.top(layer.rows), alpha * share);
                    squares += f64::from(alpha * dot(weights, weights));
                    combine(slopes.weights.top_mut(layer.rows), weights, |it, w| it + decay * w);
                }
                squares / (2 * rows) as f64
            },
        )
    }

    /// `outputs` holds the slope of the loss at each row's output.
    #[inline(always)]
    fn back_through_output(&mut self, layer: &Layer, rows: usize, gradient: &mut Layer) {
        let (last, weights) = (&self.activations[self.slopes.len()], layer.weights.row(0));
        let sums = gradient.weights.row_mut(0);
        sums.fill(0.0);
        for (row, &slope) in self.outputs[..rows].iter().enumerate() {
            combine(sums, last.row(row), |sum, unit| unit.mul_add(slope, sum));
            if let Some(below) = self.slopes.last_mut() {
                combine(below.row_mut(row), weights, |_, weight| slope * weight);
            }
        }
        gradient.biases.row_mut(0)[0] = self.outputs[..rows].iter().sum();
    }

    /// `slopes[at]` holds the slope of the loss at the layer's rectified units.
    #[inline(always)]
    fn back_through(&mut self, at: usize, layer: &Layer, rows: usize, gradient: &mut Layer) {
        let (below, above) = self.slopes.split_at_mut(at);
        let (slopes, units) = (&mut above[0], self.activations[at + 1].top(rows));
        combine(slopes.top_mut(rows), units, |slope, unit| if_on(unit, slope));
        let sums = gradient.biases.row_mut(0);
        sums.fill(0.0);
        for row in 0..rows {
            combine(sums, slopes.row(row), |sum, slope| sum + slope);
        }
        let inputs = Left::Transposed(&self.activations[at]);
        gradient.weights.set_product(layer.rows, inputs, slopes, rows);
        if let Some(below) = below.last_mut() {
            let transposed = &mut self.transposed[at - 1];
            for unit in 0..layer.columns {
                for (input, entry) in transposed.row_mut(unit)[..layer.rows].iter_mut().enumerate()
                {
                    *entry = layer.weights.row(input)[unit];
                }
            }
            below.set_product(rows, Left::Plain(slopes), transposed, layer.columns);
        }
    }
}

/// `value` where a rectified unit is on, and zero elsewhere.
#[inline(always)]
fn if_on(unit: f32, value: f32) -> f32 {
    if unit > 0.0 { value } else { 0.0 }
}
