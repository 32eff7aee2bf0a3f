//! Ordinary least squares, with backward selection.

use std::sync::Arc;

use outsample_kernels::least_squares::{
    Errors, OlsSettings, Pairs, Selection, SlidingOls, TermState, Workspace, fit_qr,
};

use super::{Inference, Kind, Linear, Method, Regression, Solver};
use crate::formula::{Compiler, Feature};
use crate::schedule::Windows;
use crate::study::{Key, Section, Shape};
use crate::{Result, Window};

pub(super) const KIND: Kind = Kind {
    name: "ols",
    keys: &[
        Key::new("intercept", Shape::Flag, "Whether to fit an intercept").or("true"),
        Key::new("select", Shape::Text, "Drop terms backward by t, aic, bic or adj-r2").or("none"),
        Key::new("cutoff", Shape::Value, "The least |t| that select = \"t\" keeps").or("2"),
        Key::new("keep", Shape::Texts, "Features that selection never drops"),
        Key::new("errors", Shape::Text, "Each window's t-scores: classic or newey-west")
            .or("classic"),
    ],
    read,
};

struct Ols {
    intercept: bool,
    selection: Selection,
    keep: Vec<usize>,
    newey_west: bool,
}

fn read(
    section: &Section<'_>,
    features: &[Feature],
    compiler: &mut Compiler<'_>,
) -> Result<Method> {
    if let (Some(cutoff), None) = (section.given("cutoff"), section.given("select")) {
        return Err(cutoff
            .error("`cutoff` does nothing without selection")
            .mend("add select = \"t\""));
    }
    let cutoff = section.get("cutoff").number(0.0.., "a number from 0")?;
    let selection = section.get("select").choice(&[
        ("none", Selection::None),
        ("t", Selection::T { cutoff }),
        ("aic", Selection::Aic),
        ("bic", Selection::Bic),
        ("adj-r2", Selection::AdjustedR2),
    ])?;
    let mut keep = Vec::new();
    for formula in section.list("keep") {
        for kept in compiler.features(&formula)? {
            let at = features.iter().position(|feature| feature.values == kept.values);
            keep.push(at.ok_or_else(|| {
                let error =
                    formula.error(format!("`{}` is not a feature of this model", kept.name));
                error.suggest(&kept.name, features.iter().map(|feature| feature.name.as_str()))
            })?);
        }
    }
    let intercept = section.get("intercept").flag()?;
    if !intercept && features.is_empty() {
        return Err(section
            .error("the model has no features and no intercept")
            .mend("add a feature"));
    }
    let newey_west = section.get("errors").choice(&[("classic", false), ("newey-west", true)])?;
    Ok(Method::Linear(Arc::new(Ols { intercept, selection, keep, newey_west })))
}

impl Ols {
    fn settings(&self, horizon: usize) -> OlsSettings {
        OlsSettings {
            intercept: self.intercept,
            selection: self.selection,
            keep: self.keep.clone(),
            errors: if self.newey_west {
                Errors::NeweyWest { lags: horizon }
            } else {
                Errors::Classic
            },
        }
    }
}

impl Linear for Ols {
    fn has_intercept(&self) -> bool {
        self.intercept
    }

    fn least_pairs(&self, coefficients: usize) -> usize {
        // Selection needs a residual to judge terms by.
        coefficients + usize::from(!matches!(self.selection, Selection::None))
    }

    fn slide(&self, windows: &Windows<'_>, drive: &mut dyn FnMut(&Solver<'_>)) {
        let settings = self.settings(windows.horizon());
        let sliding = SlidingOls::new(windows.pairs(), windows.span(), &settings);
        drive(&|fits, detail, workspace, out| {
            sliding.fit(&windows.ends()[fits], detail, workspace, out)
        });
    }

    fn t_cutoff(&self) -> Option<f64> {
        Some(if let Selection::T { cutoff } = self.selection { cutoff } else { 2.0 })
    }

    fn has_exact_spread(&self) -> bool {
        true
    }

    /// Terms are selected as in every window. Overlapping outcomes then get Newey–West errors.
    fn regress(&self, window: &Window<'_>, workspace: &mut Workspace) -> Regression {
        let (horizon, first) = (window.horizon(), usize::from(self.intercept));
        let mut settings = self.settings(horizon);
        let mut kept: Vec<usize> = (0..window.features().len()).collect();
        if !matches!(self.selection, Selection::None) {
            let states = fit_qr(window.pairs(), &settings, workspace).states;
            kept.retain(|&feature| states[first + feature] == TermState::Kept);
        }
        let overlaps = horizon > 1;
        (settings.selection, settings.keep) = (Selection::None, Vec::new());
        settings.errors =
            if overlaps { Errors::NeweyWest { lags: horizon } } else { Errors::Classic };
        let features: Vec<&[f64]> = kept.iter().map(|&at| window.features()[at]).collect();
        let fit =
            fit_qr(Pairs { features: &features, target: window.target() }, &settings, workspace);
        let spread = |values: Vec<f64>| {
            let mut all = vec![f64::NAN; first + window.features().len()];
            let terms = (0..first).chain(kept.iter().map(|feature| first + feature));
            terms.zip(values).for_each(|(term, value)| all[term] = value);
            all
        };
        Regression {
            r2: fit.r2,
            estimates: spread(fit.estimates),
            inference: Some(Inference {
                std_errors: spread(fit.std_errors),
                newey_west: overlaps.then(|| (horizon, spread(fit.classic_std_errors))),
                degrees_of_freedom: fit.degrees_of_freedom,
            }),
        }
    }
}
