//! Ridge, lasso and elastic net, on features that are standardised in each window.

use std::sync::Arc;

use outsample_kernels::Span;
use outsample_kernels::least_squares::{Detail, Fits, Penalty, SlidingPenalized, Workspace};

use super::{Kind, Linear, Method, Regression, Solver};
use crate::schedule::Windows;
use crate::study::{Key, Section, Shape};
use crate::{Result, Window};

const PENALTY: Key = Key::new(
    "penalty",
    Shape::Numbers,
    "scikit-learn's alpha, or several to choose from as it goes",
);
const L1_RATIO: Key =
    Key::new("l1_ratio", Shape::Value, "The lasso's share of an elastic net's penalty").or("0.5");

/// The scale-free penalties to choose from if none is given. The first serves until an error is
/// known, so it is a middling one.
const RIDGE_LADDER: [f64; 6] = [1.0, 0.001, 0.01, 0.1, 10.0, 100.0];
const LASSO_LADDER: [f64; 6] = [0.1, 0.001, 0.01, 0.03, 0.3, 1.0];

pub(super) const RIDGE: Kind = Kind {
    name: "ridge",
    keys: &[PENALTY],
    read: |section, _, _| read(section, 0.0, |alpha| Penalty::Ridge { alpha }),
};

pub(super) const LASSO: Kind =
    Kind { name: "lasso", keys: &[PENALTY], read: |section, _, _| read_net(section, 1.0) };

pub(super) const ELASTIC_NET: Kind = Kind {
    name: "elastic-net",
    keys: &[PENALTY, L1_RATIO],
    read: |section, _, _| {
        read_net(section, section.get("l1_ratio").number(0.0..=1.0, "a number from 0 to 1")?)
    },
};

fn read_net(section: &Section<'_>, l1_ratio: f64) -> Result<Method> {
    read(section, l1_ratio, |alpha| Penalty::ElasticNet { alpha, l1_ratio })
}

fn read(section: &Section<'_>, l1_ratio: f64, penalty: impl Fn(f64) -> Penalty) -> Result<Method> {
    let model = |penalty| Arc::new(Penalized(penalty)) as Arc<dyn Linear>;
    let Some(given) = section.given("penalty") else {
        let ladder = if l1_ratio > 0.0 { LASSO_LADDER } else { RIDGE_LADDER };
        let rung = |alpha| model(Penalty::ScaleFree { alpha, l1_ratio });
        return Ok(Method::Choice(ladder.map(rung).into()));
    };
    let mut candidates = Vec::new();
    for alpha in given.items() {
        candidates.push(model(penalty(alpha.number(0.0.., "a number from 0")?)));
    }
    match candidates.len() {
        0 => Err(given.error("`penalty` is an empty list").mend("give a number, or remove it")),
        1 => Ok(Method::Linear(candidates.remove(0))),
        _ => Ok(Method::Choice(candidates)),
    }
}

struct Penalized(Penalty);

impl Linear for Penalized {
    fn has_intercept(&self) -> bool {
        true
    }

    /// A penalty determines any number of coefficients, once the features can vary.
    fn least_pairs(&self, coefficients: usize) -> usize {
        coefficients.min(2)
    }

    fn slide(&self, windows: &Windows<'_>, drive: &mut dyn FnMut(&Solver<'_>)) {
        let sliding = SlidingPenalized::new(windows.pairs(), windows.span(), self.0);
        drive(&|fits, detail, workspace, out| {
            sliding.fit(&windows.ends()[fits], detail, workspace, out)
        });
    }

    fn regress(&self, window: &Window<'_>, workspace: &mut Workspace) -> Regression {
        let sliding = SlidingPenalized::new(window.pairs(), Span::Expanding, self.0);
        let mut fits = Fits::default();
        sliding.fit(&[window.target().len()], Detail::Errors, workspace, &mut fits);
        let estimates = (0..=window.features().len()).map(|term| fits.estimates(term)[0]).collect();
        Regression { r2: fits.r2()[0], estimates, inference: None }
    }
}
