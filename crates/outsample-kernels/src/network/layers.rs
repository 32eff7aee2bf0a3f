//! A network's weights and biases.

use std::iter::once;

use rand::RngExt;

use super::Random;
use super::matrix::Matrix;

/// One layer's weights, in rows, and its biases.
#[derive(Clone)]
pub(super) struct Layer {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) weights: Matrix,
    pub(super) biases: Matrix,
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
    pub(super) hidden: Vec<Layer>,
    /// The single unit's weights lie in one row, which fills the registers as a column would not.
    pub(super) output: Layer,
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

    pub(super) fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.hidden.iter().chain(once(&self.output))
    }

    pub(super) fn layers_mut(&mut self) -> impl Iterator<Item = &mut Layer> {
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
