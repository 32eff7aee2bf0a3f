//! A random forest, with the settings of scikit-learn's `RandomForestRegressor`.

use std::sync::Arc;

use outsample_kernels::forest::{Forest, ForestSettings};

use super::{Fitted, Kind, Learner, Method, require_features};
use crate::formula::{Compiler, Feature};
use crate::study::{Key, Section, Setting, Shape};
use crate::{Result, Window};

const MAX_TREES: usize = 100_000;

pub(super) const KIND: Kind = Kind {
    name: "forest",
    keys: &[
        Key::new("trees", Shape::Value, "How many trees a forest averages").or("100"),
        Key::new("max_depth", Shape::Value, "The most splits above a tree's leaf").or("none"),
        Key::new("min_leaf", Shape::Value, "The fewest pairs in a leaf: a count or a share")
            .or("1"),
        Key::new(
            "max_features",
            Shape::Value,
            "Features per split: a count, a share, sqrt or log2",
        )
        .or("1.0"),
        Key::new("bootstrap", Shape::Flag, "Whether each tree resamples the pairs").or("true"),
    ],
    read,
};

struct RandomForest {
    settings: ForestSettings,
    /// The least share of the window in a leaf.
    leaf_share: f64,
}

fn read(section: &Section<'_>, features: &[Feature], _: &mut Compiler<'_>) -> Result<Method> {
    require_features(section, features)?;
    let min_leaf = section.get("min_leaf");
    let (min_leaf, leaf_share) = match min_leaf.as_number() {
        Some(share) if share > 0.0 && share < 1.0 => (1, share),
        _ => (min_leaf.count(1)?, 0.0),
    };
    let settings = ForestSettings {
        trees: section.get("trees").count_within(1, MAX_TREES)?,
        max_depth: read_max_depth(&section.get("max_depth"))?,
        min_leaf,
        max_features: read_max_features(&section.get("max_features"), features.len())?.max(1),
        bootstrap: section.get("bootstrap").flag()?,
    };
    Ok(Method::Learner(Arc::new(RandomForest { settings, leaf_share })))
}

fn read_max_depth(setting: &Setting<'_>) -> Result<usize> {
    let depth = setting.count(1).or_else(|_| setting.choice(&[("none", usize::MAX)]));
    depth.map_err(|_| setting.expected("a whole number from 1, or \"none\" for no limit"))
}

/// As in scikit-learn, 1 is one feature and 1.0 is all of them.
fn read_max_features(setting: &Setting<'_>, features: usize) -> Result<usize> {
    let words = [("sqrt", features.isqrt()), ("log2", features.ilog2() as usize)];
    let count = match setting.as_number() {
        Some(share) if share > 0.0 && share <= 1.0 && setting.is_decimal() => {
            Ok((share * features as f64) as usize)
        }
        Some(_) => setting.count(1),
        None => setting.choice(&words),
    };
    let what = "a count from 1, a share above 0.0 and up to 1.0, \"sqrt\" or \"log2\"";
    count.map_err(|_| setting.expected(what))
}

impl Learner for RandomForest {
    fn fit<'a>(&'a self, window: &'a Window<'a>, seed: u64) -> Result<Box<dyn Fitted + 'a>> {
        let by_share = (self.leaf_share * window.target().len() as f64).ceil() as usize;
        let min_leaf = self.settings.min_leaf.max(by_share);
        let settings = ForestSettings { min_leaf, ..self.settings };
        Ok(Box::new(Forest::new(window.features(), window.target(), settings, seed)))
    }
}

impl Fitted for Forest {
    fn forecast(&mut self, features: &[&[f64]], forecasts: &mut [f64]) -> Result<()> {
        Forest::forecast(self, features, forecasts);
        Ok(())
    }
}
