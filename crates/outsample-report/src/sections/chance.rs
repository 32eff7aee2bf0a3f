//! A real score among those that chance gave.

use outsample::grouped;
use outsample::summary::LuckMethod;
use serde_json::json;

use crate::chart::{Chart, Format, INK, PALE, numbers};
use crate::text::signed;

pub(super) struct Chance<'a> {
    pub(super) method: LuckMethod,
    /// The baseline that the scores are against, if not the benchmark.
    pub(super) rival: Option<&'static str>,
    pub(super) real: f64,
    pub(super) scores: &'a [f64],
}

impl Chance<'_> {
    /// A histogram with the real score marked; none if the draws do not vary.
    pub(super) fn draw(&self, chart: Chart, colour: &str) -> Option<Chart> {
        let (real, mut scores) = (self.real, self.scores.to_vec());
        scores.retain(|score| score.is_finite());
        scores.sort_by(f64::total_cmp);
        // A few disasters would squeeze the rest into one bar.
        let (low, high) = (*scores.get(scores.len() / 50)?, *scores.last()?);
        let width = (high - low) / (scores.len() as f64).sqrt().clamp(5.0, 40.0);
        if !(width > 0.0 && real.is_finite()) {
            return None;
        }
        // An edge lies on the real score, so that no bar is on both sides of it.
        let bin = |score: &f64| ((score.max(low) - real) / width).floor();
        let bars: Vec<_> = scores.chunk_by(|a, b| bin(a) == bin(b)).collect();
        let (draws, axis) = match self.method {
            LuckMethod::Placebos => ("histories that cannot be forecast", "R² oos".into()),
            LuckMethod::ResampledLosses => {
                let rival = self.rival.unwrap_or("the benchmark");
                ("resamples with the gain taken out", format!("t-score of the gain over {rival}"))
            }
        };
        let as_well = scores.len() - scores.partition_point(|&score| score < real);
        let tail = if bin(&low) * width + real > scores[0] {
            " The first bar holds the worst."
        } else {
            ""
        };
        let mut chart = chart
            .caption(format!(
                "{} of {} {draws} did as well.{tail}",
                grouped(as_well),
                grouped(scores.len())
            ))
            .x(&axis, Format::Number)
            .y("draws", Format::Number)
            .layout(json!({"xaxis": {"showgrid": false}, "showlegend": false}))
            .mark(
                real,
                &format!("real: {}", signed(real, 4)),
                real > f64::midpoint(low, high),
                colour,
            );
        let middles: Vec<f64> =
            bars.iter().map(|bar| real + (bin(&bar[0]) + 0.5) * width).collect();
        chart.add(json!({
        "type": "bar", "x": numbers(&middles), "y": Vec::from_iter(bars.iter().map(|bar| bar.len())),
        "width": 0.9 * width, "hovertemplate": "%{y} near %{x}<extra></extra>",
        "marker": {"color": Vec::from_iter(middles.iter().map(|&it| if it > real { INK } else { PALE }))},
    }));
        Some(chart)
    }
}
