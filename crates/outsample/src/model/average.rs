//! A combination of other models' forecasts.

use super::{Kind, Method};
use crate::schedule::PastErrors;
use crate::study::{Key, Shape};

pub(super) const KIND: Kind = Kind {
    name: "average",
    keys: &[
        Key::new("of", Shape::Texts, "The names of the models to average"),
        Key::new("by", Shape::Text, "How to average: mean, median or past-error").or("mean"),
    ],
    read: |section, _, _| {
        section.required("of", "add of = [\"first\", \"second\"], with the models' names")?;
        let ways = [("mean", By::Mean), ("median", By::Median), ("past-error", By::PastError)];
        Ok(Method::Average(Average { members: Vec::new(), by: section.get("by").choice(&ways)? }))
    },
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum By {
    Mean,
    Median,
    /// With weights inverse to each member's squared error so far.
    PastError,
}

#[derive(Clone)]
pub(crate) struct Average {
    /// Filled in once every model has its name.
    pub(crate) members: Vec<usize>,
    pub(crate) by: By,
}

impl Average {
    /// The forecast at each origin at which every member has one. Weighing by past errors needs
    /// the members' forecasts at every row.
    pub(crate) fn forecasts(&self, members: &[&[f64]], actual: &[f64], horizon: usize) -> Vec<f64> {
        let mut past = PastErrors::new(members, actual, horizon);
        let mut current = Vec::with_capacity(members.len());
        let combine = |origin: usize| {
            current.clear();
            current.extend(members.iter().map(|member| member[origin]));
            match self.by {
                _ if current.iter().any(|forecast| forecast.is_nan()) => f64::NAN,
                By::Mean => current.iter().sum::<f64>() / current.len() as f64,
                By::Median => crate::score::median(&mut current),
                By::PastError => weighted(&current, past.at(origin)),
            }
        };
        (0..members[0].len()).map(combine).collect()
    }
}

/// Members that have never erred share all the weight, so an empty record weighs them equally.
fn weighted(forecasts: &[f64], errors: &[f64]) -> f64 {
    let least = errors.iter().copied().fold(f64::INFINITY, f64::min);
    let weights = || errors.iter().map(|&error| if error == least { 1.0 } else { least / error });
    weights().zip(forecasts).map(|(weight, f)| weight * f).sum::<f64>() / weights().sum::<f64>()
}
