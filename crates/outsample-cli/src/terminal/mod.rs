//! The summary for a terminal: the question, the answer, then the figures behind it.

mod audit;
pub(crate) mod format;
mod panel;
mod strategies;
mod sweep;

use format::{fixed, number, p_value, paragraph, percent, signed, table};
use outsample::summary::{Model, Summary, Term};
use outsample::{TargetKind, count, grouped};
use outsample_report::text::{self, interval, label};

pub(crate) fn summary(summary: &Summary) -> String {
    // The best cell's own p-values would not allow for the search, so a sweep leaves them out.
    let sections: &[fn(&Summary) -> String] = match text::search(summary).is_some() {
        true => &[sweep::question, sweep::searches, sweep::effects, live],
        false => &[
            question,
            scores,
            audit::verdicts,
            audit::overlap,
            audit::delay,
            audit::terms,
            panel::entities,
            panel::groups,
            tolerances,
            steps,
            strategies::measures,
            strategies::correlations,
            live,
            regression,
        ],
    };
    let sections = sections.iter().map(|section| section(summary));
    sections.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

fn question(summary: &Summary) -> String {
    let (formula, ahead) = (&summary.target.formula, text::rows(summary, &summary.target.steps));
    paragraph("", &format!("Could {formula} have been forecast, {ahead} ahead?"))
        + &paragraph("", &text::sample(summary))
        + "\n"
        + &paragraph("", &summary.answer)
}

fn scores(summary: &Summary) -> String {
    let (is_level, has_fits) =
        (summary.target.kind == TargetKind::Level, summary.models[0].in_sample.is_some());
    let row = |model: &Model| {
        let scores = &model.scores;
        let mut cells = vec![
            label(model),
            signed(scores.r2_oos, 4),
            p_value(if scores.r2_oos > 0.0 { model.p() } else { f64::NAN }),
            format!(
                "{} ({})",
                grouped(scores.hits),
                percent(scores.hits as f64 / scores.n as f64, 0)
            ),
            number(scores.rmse),
            fixed(if is_level { scores.mase } else { scores.corr2 }, 3),
            percent(scores.coverage, 0),
        ];
        cells.extend(
            has_fits.then(|| fixed(model.in_sample.as_ref().map_or(f64::NAN, |fit| fit.r2), 3)),
        );
        cells
    };
    let mut header = vec![
        "model",
        "R² oos",
        "p",
        "hits",
        "rmse",
        if is_level { "MASE" } else { "corr²" },
        "covered",
    ];
    header.extend(has_fits.then_some("in-sample R²"));
    table(&header, summary.models.iter().map(row)) + "\n" + &paragraph("  ", &text::legend(summary))
}

/// A table with a row for each model and a column for each of `columns`.
fn by_model(
    summary: &Summary,
    title: &str,
    columns: Vec<String>,
    cells: impl Fn(&Model) -> Vec<String>,
) -> String {
    if columns.is_empty() {
        return String::new();
    }
    let header: Vec<&str> =
        ["model"].into_iter().chain(columns.iter().map(String::as_str)).collect();
    let rows = summary.models.iter().map(|model| [vec![label(model)], cells(model)].concat());
    format!("{title}\n{}", table(&header, rows))
}

fn tolerances(summary: &Summary) -> String {
    let tolerances = &summary.models[0].scores.zero_tolerance;
    let columns = tolerances.iter().map(|bold| format!("beyond {}", bold.tolerance)).collect();
    by_model(summary, "Hits among the bolder forecasts", columns, |model| {
        model
            .scores
            .zero_tolerance
            .iter()
            .map(|bold| format!("{} of {}", bold.hits, bold.n))
            .collect()
    })
}

fn steps(summary: &Summary) -> String {
    const SHOWN: usize = 12;
    let steps = summary.models[0].steps.iter().take(SHOWN);
    by_model(summary, "R² oos by step", steps.map(|it| it.step.to_string()).collect(), |model| {
        model.steps.iter().take(SHOWN).map(|step| signed(step.scores.r2_oos, 3)).collect()
    })
}

fn live(summary: &Summary) -> String {
    let value = |x: f64| match summary.target.kind {
        TargetKind::Return => signed(x, 4),
        TargetKind::Level => number(x),
    };
    let forecasts = summary.models.iter().flat_map(|it| it.live.iter().map(move |live| (it, live)));
    let rows: Vec<Vec<String>> = forecasts
        .map(|(model, live)| {
            let (origin, date) = (live.origin.to_string(), live.date.to_string());
            let bounds = if live.lower.is_nan() {
                value(live.lower)
            } else {
                format!("{} to {}", value(live.lower), value(live.upper))
            };
            vec![label(model), origin, date, value(live.forecast), bounds, value(live.benchmark)]
        })
        .collect();
    if rows.is_empty() {
        return String::new();
    }
    format!(
        "Live forecasts{}\n{}",
        if summary.sweep.is_some() { " of the best cell" } else { "" },
        table(
            &[
                "model",
                "made on",
                "for",
                "forecast",
                &format!("{} interval", interval(summary)),
                "benchmark"
            ],
            rows
        )
    )
}

/// The in-sample table of the best linear model.
fn regression(summary: &Summary) -> String {
    let tables = summary.models.iter().filter_map(|model| Some((model, model.in_sample.as_ref()?)));
    let rank = |model: &Model| (model.out_of_sample, model.scores.r2_oos);
    let best = tables
        .filter(|(_, fit)| !fit.terms.is_empty())
        .reduce(|best, next| if rank(next.0) > rank(best.0) { next } else { best });
    let Some((model, fit)) = best else { return String::new() };
    let errors = fit.newey_west_lags.map(|lags| format!(", Newey-West errors with {lags} lags"));
    let title = format!(
        "In-sample regression of `{}` (hindsight): {}{}",
        label(model),
        count(fit.n, "pair"),
        errors.unwrap_or_default()
    );
    let row = |term: &Term| {
        let estimate =
            if term.estimate.is_nan() { "dropped".into() } else { number(term.estimate) };
        vec![term.name.clone(), estimate, number(term.std_error), fixed(term.t, 2), p_value(term.p)]
    };
    paragraph("", &title)
        + &table(&["term", "estimate", "std error", "t", "p"], fit.terms.iter().map(row))
}
