//! The question, the answer, the scores and the live forecasts.

use outsample::summary::{Live, Model};
use outsample::{count, grouped};

use super::{Results, panel, share, sweep};
use crate::page::{Card, Part, Prose};
use crate::table::{Cell, Table};
use crate::text::{self, fixed, number, p_value, percent, signed};

pub(super) fn question(results: &Results<'_>) -> String {
    let target = &results.summary.target;
    let (subject, ahead) =
        (target.subject.replace('`', ""), text::rows(results.summary, &target.steps));
    if text::search(results.summary).is_some() {
        let what = if results.is_level() {
            String::new()
        } else {
            format!("the {} of ", results.return_kind())
        };
        return format!("Could any of these settings have forecast {what}`{subject}`?");
    }
    if results.is_level() {
        return format!("Could `{subject}` have been forecast, {ahead} ahead?");
    }
    let next = if target.steps == [1] { ahead.trim_start_matches("1 ") } else { &ahead };
    format!(
        "Could the {} of `{subject}` over the next {next} have been forecast?",
        results.return_kind()
    )
}

pub(super) fn parts(results: &Results<'_>) -> Vec<Part> {
    let (summary, (_, best)) = (results.summary, results.best());
    let mut parts = vec![answer(&summary.answer)];
    if let Some(swept) = text::search(summary) {
        parts.extend(sweep::headline(results, swept));
        return parts;
    }
    if let Some(swept) = &summary.sweep {
        let note = " None could be ranked, so this page shows the first that ran.";
        parts.push(Part::text(&(text::tried(swept) + note)));
    }
    if best.out_of_sample && !summary.target.partly_known {
        parts.push(Part::Cards(cards(results, best)));
    }
    parts.extend(scores(results));
    parts
}

pub(super) fn answer(answer: &str) -> Part {
    let (verdict, reason) = answer.split_at(answer.find(['.', ':']).map_or(0, |end| end + 1));
    let (verdict, reason, class) = match verdict {
        "Skill:" | "Probably." => (verdict, reason, "yes"),
        "Luck not excluded:" | "Not clearly." => (verdict, reason, "unclear"),
        "No."
        | "No answer:"
        | "No skill:"
        | "No verdict:"
        | "Partly known:"
        | "These scores mislead:" => (verdict, reason, "no"),
        _ => ("", answer, ""),
    };
    Part::Answer(verdict.into(), Prose::new(reason.trim_start()), class)
}

fn cards(results: &Results<'_>, best: &Model) -> Vec<Card> {
    let (summary, scores) = (results.summary, &best.scores);
    let whose = format!("{} against {}", text::label(best), summary.benchmark);
    let mut cards = vec![Card::new("R² out of sample", signed(scores.r2_oos, 4), whose)];
    if let Some(across) = &best.entities {
        let median = format!("the median entity's R² is {}", signed(across.median_r2_oos, 4));
        cards.push(Card::new("Entities won", percent(across.share_won, 0), median));
        let largest = &across.largest_contributor;
        let whose = format!("of the squared error is from {}", largest.entity);
        cards.push(Card::new("Largest contributor", panel::small_share(largest.share), whose));
    }
    if let Some(audit) = &best.audit {
        let (p, draws) = (audit.placebo.p_adjusted, count(audit.placebo.draws, "draw"));
        let detail = format!("from {draws}, allowing for every model tried");
        cards.extend(
            (scores.r2_oos > 0.0 && !p.is_nan()).then(|| Card::new("p-value", p_value(p), detail)),
        );
    } else if best.entities.is_none() && scores.r2_oos > 0.0 && !best.p().is_nan() {
        let test = if best.nests_benchmark { "Clark-West" } else { "Diebold-Mariano" };
        cards.push(Card::new(
            "p-value",
            p_value(best.p()),
            format!("{test}, as if no other model had been tried"),
        ));
    }
    let commoner = percent(share(scores.majority_hits, scores.n), 1);
    cards.push(Card::new(
        "Directions right",
        percent(share(scores.hits, scores.n), 1),
        format!("always calling the commoner one gets {commoner}"),
    ));
    cards.extend(live_card(results, best));
    cards
}

pub(super) fn live_card(results: &Results<'_>, model: &Model) -> Option<Card> {
    let live = model.live.first()?;
    let mut detail = format!("for {}", live.date);
    if !live.lower.is_nan() {
        let interval = text::interval(results.summary);
        detail += &format!("; {interval} interval {}", bounds(results, live));
    }
    Some(Card::new("Live forecast", results.value(live.forecast), detail))
}

fn bounds(results: &Results<'_>, live: &Live) -> String {
    match live.lower.is_nan() {
        true => number(live.lower),
        false => format!("{} to {}", results.value(live.lower), results.value(live.upper)),
    }
}

pub(super) fn scores(results: &Results<'_>) -> [Part; 2] {
    let models = &results.summary.models;
    let scores = || models.iter().map(|model| &model.scores);
    let p = |model: &Model| if model.scores.r2_oos > 0.0 { model.p() } else { f64::NAN };
    let mut table = Table { is_sortable: true, ..Table::new("models", "") }
        .column("model", 0..models.len(), |at| results.name(at))
        .column("R² oos", scores(), |it| Cell::score(it.r2_oos, 4));
    // The best cell's own p-values would not allow for the search.
    if text::search(results.summary).is_none() {
        table = table.column("p", models, |model| Cell::figure(p(model), p_value));
    }
    table = table
        .column("hits", scores(), |it| {
            // A level's direction is judged against the benchmark, which therefore calls none.
            if results.is_level() && it.r2_oos == 0.0 {
                return Cell::share(f64::NAN);
            }
            let spell = |rate| format!("{} ({})", grouped(it.hits), percent(rate, 0));
            Cell::figure(share(it.hits, it.n), spell)
        })
        .column("RMSE", scores(), |it| Cell::figure(it.rmse, number))
        .column("MAE", scores(), |it| Cell::figure(it.mae, number));
    table = match results.is_level() {
        true => table
            .column("MASE", scores(), |it| Cell::figure(it.mase, |it| fixed(it, 3)))
            .column("sMAPE", scores(), |it| Cell::figure(it.smape, |it| fixed(it, 1))),
        false => table.column("corr²", scores(), |it| Cell::figure(it.corr2, |it| fixed(it, 3))),
    };
    table = table.column("covered", scores(), |it| Cell::share(it.coverage));
    if models.iter().any(|model| model.in_sample.is_some()) {
        table = table.column(Cell::from("in-sample R²").in_sample(), models, |model| {
            let r2 = model.in_sample.as_ref().map_or(f64::NAN, |fit| fit.r2);
            Cell::figure(r2, |it| fixed(it, 3)).in_sample()
        });
    }
    let mut legend = text::legend(results.summary);
    if models.len() > results.ranked.len() {
        legend += &format!(" The charts show the best {} models.", results.ranked.len());
    }
    [Part::Table(table), Part::legend(&legend)]
}

pub(super) fn live(results: &Results<'_>) -> Option<Table> {
    let models = results.summary.models.iter().enumerate();
    let rows: Vec<(usize, &Live)> =
        models.flat_map(|(at, model)| model.live.iter().map(move |live| (at, live))).collect();
    let interval = format!("{} interval", text::interval(results.summary));
    let table = Table { is_long: rows.len() > 12, ..Table::new("live", "Live forecasts") }
        .column("model", &rows, |(at, _)| results.name(*at))
        .column("for", &rows, |(_, live)| live.date.to_string())
        .column("forecast", &rows, |(_, live)| results.value(live.forecast))
        .column(interval, &rows, |(_, live)| bounds(results, live))
        .column("benchmark", &rows, |(_, live)| results.value(live.benchmark))
        .column("made on", &rows, |(_, live)| live.origin.to_string());
    (!rows.is_empty()).then_some(table)
}
