//! The sections of the page. Each gives no parts where it does not apply.

mod answer;
mod audit;
mod chance;
mod direction;
mod forecasts;
mod method;
mod models;
mod panel;
mod parameters;
mod steps;
mod strategies;
mod sweep;
mod terms;
mod twins;

use outsample::summary::{Model, Verdict};
use outsample::{Summary, TargetKind, printable};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::chart::{Chart, Format, INK, colour, plain};
use crate::page::{Page, Part, Prose, Section};
use crate::table::Cell;
use crate::{Recorder, text};

/// The most models that are drawn. Tables have them all.
const MOST_DRAWN: usize = 24;

type Layout = fn(&Results<'_>) -> Vec<Part>;

const SECTIONS: &[(&str, Layout)] = &[
    ("Answer", answer::parts),
    ("Parameters", parameters::parts),
    ("Best cell", sweep::best_cell),
    ("Skill or luck", audit::parts),
    ("Timing", twins::parts),
    ("Forecasts", forecasts::parts),
    ("Across the panel", panel::overview),
    ("Steps ahead", steps::parts),
    ("Entities", panel::entities),
    ("Direction", direction::parts),
    ("Strategies", strategies::parts),
    ("Model by model", models::parts),
    ("Method", method::parts),
];

pub(crate) fn page(summary: &Summary, recorder: &Recorder) -> Page {
    let results = Results::new(summary, recorder);
    let sections = SECTIONS.par_iter().with_max_len(1);
    let sections = sections.map(|(title, parts)| Section { title, parts: parts(&results) });
    Page {
        version: summary.outsample,
        command: match (&summary.sweep, &summary.audit) {
            (Some(_), _) => "sweep",
            (None, Some(_)) => "audit",
            (None, None) => "run",
        },
        question: Prose::new(&answer::question(&results)),
        sample: Prose::new(
            &text::search(summary).map_or_else(|| text::sample(summary), text::tried),
        ),
        sections: sections.filter(|section| !section.parts.is_empty()).collect(),
    }
}

/// What the sections draw on.
struct Results<'a> {
    summary: &'a Summary,
    recorder: &'a Recorder,
    /// The models that are drawn, best first. Look-ahead models come last.
    ranked: Vec<usize>,
}

impl<'a> Results<'a> {
    fn new(summary: &'a Summary, recorder: &'a Recorder) -> Self {
        let mut ranked: Vec<usize> = (0..summary.models.len()).collect();
        let rank = |at: usize| {
            let (model, r2) = (&summary.models[at], summary.models[at].scores.r2_oos);
            let won_search =
                text::search(summary).is_some_and(|it| it.searches[0].model == model.name);
            let has_skill =
                model.audit.as_ref().is_some_and(|it| it.verdict == Some(Verdict::Skill));
            // A model that is the benchmark scores exactly 0, and is no contender.
            ((won_search, model.out_of_sample, r2.abs() > 0.0, has_skill), r2)
        };
        ranked.sort_by(|&a, &b| rank(b).0.cmp(&rank(a).0).then(rank(b).1.total_cmp(&rank(a).1)));
        ranked.truncate(MOST_DRAWN);
        Results { summary, recorder, ranked }
    }

    fn best(&self) -> (usize, &'a Model) {
        (self.ranked[0], &self.summary.models[self.ranked[0]])
    }

    fn place(&self, name: &str) -> Option<usize> {
        self.summary.models.iter().position(|model| model.name == name)
    }

    /// The models that are drawn, in the study's order.
    fn drawn(&self) -> impl Iterator<Item = (usize, &'a Model)> + Clone {
        self.summary.models.iter().enumerate().filter(|(at, _)| self.ranked.contains(at))
    }

    /// Those of them that differ from the benchmark.
    fn contenders(&self) -> impl Iterator<Item = (usize, &'a Model)> + Clone {
        self.drawn().filter(|(_, model)| model.scores.r2_oos != 0.0)
    }

    fn is_level(&self) -> bool {
        self.summary.target.kind == TargetKind::Level
    }

    /// How an axis spells the target.
    fn format(&self) -> Format {
        if self.is_level() { Format::Number } else { Format::Percent }
    }

    /// A value of the target.
    fn value(&self, value: f64) -> String {
        if self.is_level() || value.is_nan() {
            return text::number(value);
        }
        let decimals = (1.0 - (100.0 * value.abs()).log10().floor()).clamp(2.0, 6.0);
        text::signed(100.0 * value, if value == 0.0 { 2 } else { decimals as usize }) + "%"
    }

    fn return_kind(&self) -> &'static str {
        let is_log = self.summary.target.formula.trim_start().starts_with("future_log_return");
        if is_log { "log return" } else { "return" }
    }

    /// Says which step a chart is of, where there are several.
    fn step_note(&self) -> Option<Part> {
        let step = text::rows(self.summary, &[self.recorder.details.first()?.horizon]);
        let note = format!("Only the step of {step} ahead is shown.");
        (self.summary.target.steps.len() > 1).then(|| Part::legend(&note))
    }

    /// What the target's values are.
    fn unit(&self, horizon: usize) -> String {
        match self.is_level() {
            true => self.summary.target.subject.clone(),
            false => {
                format!("{} over {}", self.return_kind(), text::rows(self.summary, &[horizon]))
            }
        }
    }

    fn over_time(&self, name: impl Into<String>, title: impl Into<String>, height: usize) -> Chart {
        Chart::new(name, title, height).dated(self.summary.clock.first)
    }

    /// A model's line: always its colour, and dotted if it looks ahead.
    fn pen(&self, at: usize) -> Value {
        let model = &self.summary.models[at];
        let width = if at == self.ranked[0] { 2.0 } else { 1.25 };
        let dash = if model.out_of_sample { "solid" } else { "dot" };
        json!({
            "name": plain(&text::label(model)), "legendgroup": at.to_string(),
            "line": {"color": colour(at), "width": width, "dash": dash},
            "opacity": if at == self.ranked[0] || self.ranked.len() < 4 { 1.0 } else { 0.75 },
            "zorder": usize::from(at == self.ranked[0]),
        })
    }

    /// A model's bars: always its colour, and hatched if it looks ahead.
    fn brush(&self, at: usize) -> Value {
        let model = &self.summary.models[at];
        let shape = if model.out_of_sample { "" } else { "/" };
        json!({
            "type": "bar", "name": plain(&text::label(model)),
            "marker": {"color": colour(at), "pattern": {"shape": shape}},
        })
    }

    fn benchmark_pen(&self) -> Value {
        let name = plain(&format!("benchmark: {}", self.summary.benchmark));
        json!({"name": name, "line": {"color": INK, "width": 1, "dash": "dash"}})
    }

    /// Whether the benchmark needs a line of its own.
    fn has_own_benchmark(&self) -> bool {
        self.contenders().count() == self.ranked.len()
    }

    /// A pane for each model that has parts to show, best first.
    fn by_model(&self, pane: impl Fn(usize) -> Vec<Part> + Sync) -> Option<Part> {
        let named =
            |&at: &usize| (printable(&text::label(&self.summary.models[at])).into(), pane(at));
        let panes = self.ranked.par_iter().map(named).filter(|(_, parts)| !parts.is_empty());
        let panes: Vec<_> = panes.collect();
        (!panes.is_empty()).then_some(Part::Choice("Model", panes))
    }

    /// A model's name in a table.
    fn name(&self, at: usize) -> Cell {
        let model = &self.summary.models[at];
        Cell { swatch: Some(colour(at)), warning: text::caveat(model), ..Cell::words(&model.name) }
    }
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}
