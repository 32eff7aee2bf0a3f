//! A sweep's best cell, beside what could have been had without hindsight.

use outsample::summary::{Parameter, Search, Swept};
use outsample::{count, grouped};
use serde_json::json;

use super::chance::Chance;
use super::{Results, answer};
use crate::chart::{Chart, Format, INK, colour, dates, numbers, plain};
use crate::page::{Card, Part, Prose};
use crate::table::{Cell, Table};
use crate::text::{self, p_value, signed};

const MOST_SEARCHES: usize = 200;

/// What follows the answer.
pub(super) fn headline(results: &Results<'_>, swept: &Swept) -> Vec<Part> {
    let (search, (at, best)) = (&swept.searches[0], results.best());
    let values = Parameter::spell_all(&search.best);
    let picked = Card::new("Best R², hindsight", signed(search.r2_oos, 4), values);
    let mut cards = vec![Card { class: "picked", ..picked }];
    cards.extend(search.as_you_go.as_ref().map(|it| {
        let detail = format!("the choice changed {}", count(it.switches, "time"));
        Card::new("R² as you go", signed(it.r2_oos, 4), detail)
    }));
    let test = swept.placebo.as_ref();
    cards.extend(test.filter(|it| search.r2_oos > 0.0 && !it.p.is_nan()).map(|it| {
        let detail = format!("from {}, for the whole search", count(it.draws, "draw"));
        Card::new("p-value", p_value(it.p), detail)
    }));
    cards.extend(answer::live_card(results, best));
    let chance = test.and_then(|it| {
        let chance = Chance {
            method: it.method,
            rival: it.closest_baseline,
            real: it.score,
            scores: &it.scores,
        };
        chance.draw(Chart::new("search_placebos", "The search against chance", 300), colour(at))
    });
    let legend = Part::legend(&text::search_legend(swept, MOST_SEARCHES));
    let charts = Part::row([progression(results, swept), chance]);
    [Part::Cards(cards), Part::Table(searches(results, swept)), legend]
        .into_iter()
        .chain(charts)
        .collect()
}

/// Opens the sections that are about one cell.
pub(super) fn best_cell(results: &Results<'_>) -> Vec<Part> {
    let Some(swept) = text::search(results.summary) else { return Vec::new() };
    let warning = format!(
        "From here on, the page shows the cell with {}. It was picked for its score, so its figures \
         flatter it. {}",
        Parameter::spell_all(&swept.searches[0].best),
        text::sample(results.summary)
    );
    let warning = Part::Answer("Hindsight.".into(), Prose::new(&warning), "unclear");
    [warning].into_iter().chain(answer::scores(results)).collect()
}

fn searches(results: &Results<'_>, swept: &Swept) -> Table {
    let rows = &swept.searches[..swept.searches.len().min(MOST_SEARCHES)];
    let name = |search: &Search| match results.place(&search.model) {
        Some(at) => results.name(at),
        None => Cell::words(&search.model),
    };
    let chosen = || rows.iter().map(|search| search.as_you_go.as_ref());
    Table {
        is_long: rows.len() > 12,
        ..Table::new("searches", "The best cell for each model and target")
    }
    .column("model", rows, name)
    .column("best cell", rows, |it| Cell::words(&Parameter::spell_all(&it.best)))
    .column("of", rows, |it| count(it.cells, "cell"))
    .column("forecasts", rows, |it| grouped(it.n))
    .column(Cell::from("R² oos, with hindsight").in_sample(), rows, |it| {
        Cell::from(signed(it.r2_oos, 4)).in_sample()
    })
    .column("as you go", chosen(), |it| Cell::score(it.map_or(f64::NAN, |it| it.r2_oos), 4))
    .column("switches", chosen(), |it| it.map_or(text::NONE.into(), |it| grouped(it.switches)))
}

fn progression(results: &Results<'_>, swept: &Swept) -> Option<Chart> {
    let (progression, search) = (swept.progression.as_ref()?, &swept.searches[0]);
    let mut chart = results
        .over_time("choosing", "The best cell beside choosing as you go", 300)
        .caption("Each line ends at its R² oos. Only the dark one could have been followed.")
        .y("share of squared error saved", Format::Percent)
        .rule("y", 0.0, "solid");
    let hindsight = json!({"color": colour(results.best().0), "width": 2, "dash": "dot"});
    for (name, gains, line) in [
        (format!("{}, best cell (hindsight)", search.model), &progression.best, hindsight),
        ("choosing as you go".into(), &progression.as_you_go, json!({"color": INK, "width": 2})),
    ] {
        let (x, y) = (dates(&progression.dates), numbers(gains));
        chart.add(json!({"name": plain(&name), "x": x, "y": y, "mode": "lines", "line": line}));
    }
    // A sweep that thins its origins keeps more than this many.
    if progression.dates.len() > 250 {
        chart.note(&format!("drawn at {} evenly spaced origins", grouped(progression.dates.len())));
    }
    Some(chart)
}
