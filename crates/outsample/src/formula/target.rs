//! Targets. Each is a backward formula that is read `h` rows later.

use serde::{Deserialize, Serialize};

use super::graph::{Graph, NodeId};

/// Whether outcomes are returns, which are compared with zero, or levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TargetKind {
    /// A return over the horizon.
    Return,
    /// A value at the horizon's end.
    Level,
}

/// How returns add up over rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Accumulation {
    Compound,
    Sum,
}

pub(super) struct TargetFunction {
    pub(super) name: &'static str,
    /// The function of `(x, h)` whose value at row `t + h` is the outcome; `x` itself if none.
    backward: Option<&'static str>,
    /// Set where `x` holds returns rather than prices or levels.
    accumulation: Option<Accumulation>,
}

pub(super) const TARGETS: &[TargetFunction] = &[
    TargetFunction { name: "future_return", backward: Some("returns"), accumulation: None },
    TargetFunction { name: "future_log_return", backward: Some("log_returns"), accumulation: None },
    TargetFunction {
        name: "future_compound",
        backward: Some("compound"),
        accumulation: Some(Accumulation::Compound),
    },
    TargetFunction {
        name: "future_sum",
        backward: Some("sum"),
        accumulation: Some(Accumulation::Sum),
    },
    TargetFunction { name: "future", backward: None, accumulation: None },
];

/// One horizon of a target.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) horizon: usize,
    /// Its value at row `t + horizon` is the outcome for origin `t`.
    pub(crate) backward: NodeId,
}

#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) kind: TargetKind,
    /// The first argument, and its text.
    pub(crate) subject: NodeId,
    pub(crate) subject_text: String,
    pub(crate) accumulation: Option<Accumulation>,
    pub(crate) steps: Vec<Step>,
    /// For a return target, the simple return over each single row.
    pub(crate) one_row_return: Option<NodeId>,
    /// Whether some of an outcome has already happened at its origin. The plan settles that.
    pub(crate) partly_known: bool,
}

impl TargetFunction {
    pub(super) fn build(
        &self,
        graph: &mut Graph,
        (subject, subject_text): (NodeId, &str),
        horizons: std::ops::RangeInclusive<usize>,
    ) -> Target {
        let step = |horizon: usize| Step {
            horizon,
            backward: self
                .backward
                .map_or(subject, |name| graph.apply(name, &[subject], &[horizon as f64])),
        };
        let steps: Vec<Step> = horizons.map(step).collect();
        Target {
            kind: if self.backward.is_some() { TargetKind::Return } else { TargetKind::Level },
            subject,
            subject_text: subject_text.into(),
            accumulation: self.accumulation,
            one_row_return: match (self.backward, self.accumulation) {
                (None, _) => None,
                (_, None) => Some(graph.apply("returns", &[subject], &[1.0])),
                (_, Some(Accumulation::Sum)) if is_logarithmic(graph, subject) => {
                    let (growth, one) = (graph.apply("exp", &[subject], &[]), graph.constant(1.0));
                    Some(graph.apply("-", &[growth, one], &[]))
                }
                (_, Some(_)) => Some(subject),
            },
            partly_known: false,
            steps,
        }
    }
}

impl Target {
    /// The runs of steps that have one backward formula: all of a level's, and each of a return's.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &[Step]> {
        self.steps.chunk_by(|one, next| one.backward == next.backward)
    }

    /// Whether an outcome holds a window, difference or return over more rows than its horizon.
    pub(crate) fn is_wider_than_its_horizon(&self, graph: &Graph) -> bool {
        self.steps.iter().any(|step| graph.width(step.backward) > step.horizon)
    }
}

/// Whether returns are spelt as logarithms: `log_returns(p)`, `diff(log(p))` or `log(1 + r)`.
fn is_logarithmic(graph: &Graph, returns: NodeId) -> bool {
    match graph.as_call(returns) {
        Some(("log_returns" | "log", ..)) => true,
        Some(("diff", [level], _)) => matches!(graph.as_call(*level), Some(("log", ..))),
        _ => false,
    }
}
