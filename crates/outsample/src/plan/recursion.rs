//! How a recursive model's features follow from its own forecasts.

use crate::Result;
use crate::formula::{Feature, FeatureValues, Graph, NodeId, Program, Target};
use crate::study::Setting;

/// Every step up to the last is computed, wanted or not.
const MAX_STEPS: usize = 1000;

#[derive(Clone, Copy)]
pub(crate) enum Feedback {
    /// The target's value so many rows back.
    Lag(usize),
    /// A root of the recursion's program.
    Formula(NodeId),
}

#[derive(Clone)]
pub(crate) struct Recursion {
    /// One for each feature.
    pub(crate) features: Vec<Feedback>,
    /// Computes the formulas from the target's values. None if every feature is a lag.
    pub(crate) program: Option<Program>,
    /// How many rows before the current one the features read.
    pub(crate) reach: usize,
}

impl Recursion {
    pub(super) fn read(
        setting: &Setting<'_>,
        features: &[Feature],
        target: &Target,
        graph: &Graph,
    ) -> Result<Self> {
        let (subject, x) = (target.subject, &target.subject_text);
        let direct = "remove `recursive`, so that each step gets a direct fit of its own";
        if target.kind != crate::TargetKind::Level {
            return Err(setting
                .error("a recursive model needs a future(x, h) target")
                .mend(direct));
        }
        if target.steps.iter().any(|step| step.horizon > MAX_STEPS) {
            let cause = format!("a recursive model can go at most {MAX_STEPS} steps ahead");
            return Err(setting.error(cause).mend(direct));
        }
        let (mut feedback, mut formulas, mut reach) = (Vec::new(), Vec::new(), 0);
        for feature in features {
            let known = match feature.values {
                FeatureValues::Formula(node) => graph.reach(node, subject).map(|rows| (node, rows)),
                FeatureValues::FreshNoise => None,
            };
            let Some((node, rows)) = known else {
                return Err(setting
                    .error(format!(
                        "the future values of `{}` are not known at the origin, so it cannot feed a recursive forecast",
                        feature.name
                    ))
                    .mend(format!("{direct}; or use only formulas of {x}, trend() and season()")));
            };
            reach = reach.max(rows);
            feedback.push(match graph.as_call(node) {
                _ if node == subject => Feedback::Lag(0),
                Some(("lag", [input], _)) if *input == subject => Feedback::Lag(rows),
                _ => {
                    formulas.push(node);
                    Feedback::Formula(node)
                }
            });
        }
        let program = (!formulas.is_empty()).then(|| Program::new(graph, &formulas, &[subject]));
        Ok(Recursion { features: feedback, program, reach })
    }
}
