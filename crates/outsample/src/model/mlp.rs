//! A neural network, with the settings of scikit-learn's `MLPRegressor`.

use std::ops::Bound::{Excluded, Included};
use std::sync::Arc;

use outsample_kernels::network::{Network, NetworkSettings};

use super::{Fitted, Kind, Learner, Method, require_features};
use crate::formula::{Compiler, Feature};
use crate::study::{Key, Section, Setting, Shape};
use crate::words::grouped;
use crate::{Error, Result, Window};

const MAX_LAYERS: usize = 100;
const MAX_UNITS: usize = 10_000;
/// Training holds five numbers for each, on every thread.
const MAX_WEIGHTS: usize = 10_000_000;
const MAX_EPOCHS: usize = 1_000_000;

pub(super) const KIND: Kind = Kind {
    name: "mlp",
    keys: &[
        Key::new("hidden", Shape::Numbers, "The units in each hidden layer of a network")
            .or("[100]"),
        Key::new("epochs", Shape::Value, "The most passes of training over a window").or("200"),
        Key::new("learning_rate", Shape::Value, "The size of a network's steps").or("0.001"),
        Key::new("alpha", Shape::Value, "The penalty on a network's squared weights").or("0.0001"),
    ],
    read,
};

struct Mlp {
    settings: NetworkSettings,
    /// Made while the study is at hand, so that it points at the setting to blame.
    diverged: Error,
}

fn read(section: &Section<'_>, features: &[Feature], _: &mut Compiler<'_>) -> Result<Method> {
    require_features(section, features)?;
    let rate = section.get("learning_rate");
    let settings = NetworkSettings {
        hidden: read_hidden(&section.get("hidden"), features.len())?,
        epochs: section.get("epochs").count_within(1, MAX_EPOCHS)?,
        learning_rate: rate.number((Excluded(0.0), Included(10.0)), "above 0 and at most 10")?,
        alpha: section.get("alpha").number(0.0..=1e9, "a number from 0 to 1,000,000,000")?,
    };
    let diverged = rate
        .error("the network diverged: its training loss overflowed")
        .mend("lower `learning_rate`, or use fewer layers");
    Ok(Method::Learner(Arc::new(Mlp { settings, diverged })))
}

fn read_hidden(setting: &Setting<'_>, features: usize) -> Result<Vec<usize>> {
    let layers = setting.items();
    if layers.len() > MAX_LAYERS {
        let cause = format!("a network may have at most {MAX_LAYERS} hidden layers");
        return Err(setting.error(cause).mend("list each layer's units, as in hidden = [50, 20]"));
    }
    let hidden: Vec<usize> =
        layers.iter().map(|units| units.count_within(1, MAX_UNITS)).collect::<Result<_>>()?;
    let widths = [&[features], &hidden[..], &[1]].concat();
    let weights: usize = widths.windows(2).map(|pair| pair[0] * pair[1]).sum();
    if weights > MAX_WEIGHTS {
        let (weights, limit) = (grouped(weights), grouped(MAX_WEIGHTS));
        let cause = format!("this network has {weights} weights, and the limit is {limit}");
        return Err(setting.error(cause).mend("use fewer or smaller layers"));
    }
    Ok(hidden)
}

impl Learner for Mlp {
    fn fit<'a>(&'a self, window: &'a Window<'a>, seed: u64) -> Result<Box<dyn Fitted + 'a>> {
        let network = Network::train(window.features(), window.target(), &self.settings, seed);
        Ok(Box::new(network.ok_or_else(|| self.diverged.clone())?))
    }
}

impl Fitted for Network {
    fn forecast(&mut self, features: &[&[f64]], forecasts: &mut [f64]) -> Result<()> {
        Network::forecast(self, features, forecasts);
        Ok(())
    }
}
