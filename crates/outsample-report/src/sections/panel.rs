//! A panel's results by group and by entity.

use outsample::summary::{Group, Model};
use outsample::{count, grouped, printable};
use serde_json::{Value, json};

use super::{Results, forecasts};
use crate::chart::{Chart, Format, PALE, numbers, plain, with};
use crate::page::Part;
use crate::record::{BINS, Entity};
use crate::table::{Cell, Table};
use crate::text::{self, number, percent};

const MOST_GROUPS: usize = 20;

/// In a large panel even the largest share would round to nothing.
pub(super) fn small_share(share: f64) -> String {
    if share < 0.01 { "<1%".into() } else { percent(share, 0) }
}

pub(super) fn overview(results: &Results<'_>) -> Vec<Part> {
    if results.summary.panel.is_none() {
        return Vec::new();
    }
    let models = results.summary.models.iter().enumerate();
    let rows: Vec<_> = models.filter_map(|(at, it)| Some((at, it.entities.as_ref()?))).collect();
    let table = Table::new("across", "")
        .column("model", &rows, |(at, _)| results.name(*at))
        .column("median R² oos", &rows, |(_, it)| Cell::score(it.median_r2_oos, 4))
        .column("entities won", &rows, |(_, it)| percent(it.share_won, 0))
        .column("most squared error", &rows, |(_, it)| it.largest_contributor.entity.as_str())
        .column("its share", &rows, |(_, it)| small_share(it.largest_contributor.share));
    let introduction =
        "Pooled scores lean on the entities with the largest errors. Here each entity counts once.";
    let charts = Part::row([groups(results), histogram(results)]);
    [Part::text(introduction), Part::Table(table)].into_iter().chain(charts).collect()
}

fn groups(results: &Results<'_>) -> Option<Chart> {
    let (groups, is_level) = (&results.best().1.groups, results.is_level());
    groups.first()?;
    let score = |it: &Group| if is_level { it.scores.scaled_rmse } else { it.scores.r2_oos };
    let badness = |at: usize| if is_level { score(&groups[at]) } else { -score(&groups[at]) };
    let mut order: Vec<usize> = (0..groups.len()).collect();
    order.sort_by(|&a, &b| badness(a).total_cmp(&badness(b)));
    let mut caption = String::from(if is_level {
        "Shorter is better."
    } else {
        "Above zero beats the benchmark."
    });
    if order.len() > MOST_GROUPS {
        order.drain(MOST_GROUPS / 2..order.len() - MOST_GROUPS / 2);
        caption += &format!(
            " These are the best and worst {} of {}.",
            MOST_GROUPS / 2,
            count(groups.len(), "group")
        );
    }
    let names: Vec<String> = order
        .iter()
        .map(|&at| format!("{} ({})", groups[at].name, grouped(groups[at].entities)))
        .collect();
    let bars = |style: Value, model: &Model, score: &dyn Fn(&Group) -> f64| {
        let scores: Vec<f64> = order.iter().map(|&at| score(&model.groups[at])).collect();
        with(
            style,
            json!({"orientation": "h", "x": numbers(&scores), "y": Vec::from_iter(0..order.len())}),
        )
    };
    let (title, axis, format) = match is_level {
        true => ("Scaled RMSE by group", "RMSE over the mean outcome", Format::Percent),
        false => ("R² oos by group", "R² oos", Format::Number),
    };
    let height = 70 + order.len() * (8 + 9 * (results.contenders().count() + 1).min(6));
    let mut chart = Chart::new("groups", title, height.max(300))
        .caption(caption + " In brackets: how many entities.")
        .x(axis, format)
        .named("yaxis", names.iter().map(String::as_str))
        .layout(json!({"hovermode": "y unified", "bargap": 0.3, "showlegend": true}));
    results.contenders().for_each(|(at, model)| chart.add(bars(results.brush(at), model, &score)));
    if is_level {
        let style = json!({"type": "bar", "name": results.benchmark_pen()["name"], "marker": {"color": PALE}});
        chart.add(bars(style, results.best().1, &|group| group.benchmark_scaled_rmse));
    }
    Some(chart)
}

fn histogram(results: &Results<'_>) -> Option<Chart> {
    results.contenders().next()?;
    let top = |bin: usize| (bin as f64 - 10.0) / 10.0;
    let range = |bin| match bin {
        0 => "-1 or less".into(),
        _ => format!("{} to {}", top(bin - 1), top(bin)),
    };
    let mut chart = Chart::new("entity_r2", "R² oos from entity to entity", 300)
        .caption("Right of the line is a win. The first bar holds all below -1.")
        .x("R² oos", Format::Number)
        .y("entities", Format::Number)
        .rule("x", 0.0, "solid")
        .layout(json!({"showlegend": true, "bargap": 0.1, "xaxis": {"showgrid": false}}));
    for (at, model) in results.contenders() {
        let bars = json!({
            "x": Vec::from_iter((0..BINS).map(|bin| top(bin) - 0.05)), "y": results.recorder.entities.histograms[at],
            "customdata": Vec::from_iter((0..BINS).map(range)),
            "hovertemplate": format!("%{{y}} at %{{customdata}}<extra>{}</extra>", plain(&text::label(model))),
        });
        chart.add(with(results.brush(at), bars));
    }
    Some(chart)
}

pub(super) fn entities(results: &Results<'_>) -> Vec<Part> {
    let Some(panel) = &results.summary.panel else { return Vec::new() };
    let mut listed = results.recorder.entities.shortlist();
    let best = results.best().0;
    listed.sort_by(|(a, _), (b, _)| {
        let [r2_a, r2_b] = [a, b].map(|it| it.scores[best][0].max(f64::NEG_INFINITY));
        r2_b.total_cmp(&r2_a).then(a.at.cmp(&b.at))
    });
    let (mut panes, mut rows) = (Vec::new(), Vec::new());
    for (entity, is_drawn) in listed {
        let paths = entity.paths.as_ref().filter(|_| is_drawn);
        rows.push((entity, paths.map(|_| panes.len())));
        panes.extend(paths.map(|paths| {
            let name = printable(&entity.name).into_owned();
            let chart = forecasts::paths(results, format!("path:{}", entity.name), &name, paths);
            (name, vec![Part::Row(vec![chart])])
        }));
    }
    let mut legend = String::from("Click a heading to sort, or a name to see its forecasts.");
    let which = "those where a model did best, did worst, or made most error";
    if rows.len() < panel.entities {
        let (listed, all) = (grouped(rows.len()), grouped(panel.entities));
        legend += &format!(
            " The table lists {listed} of {all} entities: {which}. The file of entities has them all."
        );
    }
    if panes.len() < rows.len() {
        legend += &format!(" Forecasts are drawn for the {} most extreme.", grouped(panes.len()));
    }
    let mut parts = vec![Part::Table(table(results, &rows)), Part::legend(&legend)];
    parts.extend((!panes.is_empty()).then_some(Part::Choice("Entity", panes)));
    parts
}

fn table(results: &Results<'_>, rows: &[(&Entity, Option<usize>)]) -> Table {
    let entities = || rows.iter().map(|(entity, _)| entity);
    let mut table = Table { is_long: true, is_sortable: true, ..Table::new("entities", "") }
        .column("entity", rows, |(entity, pane)| Cell { pane: *pane, ..Cell::words(&entity.name) });
    if entities().any(|entity| entity.group.is_some()) {
        table = table
            .column("group", entities(), |it| Cell::words(it.group.as_deref().unwrap_or_default()));
    }
    table =
        table.column("forecasts", entities(), |it| Cell::figure(it.n as f64, |_| grouped(it.n)));
    let header = |at: usize, score: &str| {
        let name = results.name(at);
        Cell { text: format!("{} {score}", name.text), class: String::new(), ..name }
    };
    for (at, _) in results.contenders() {
        table =
            table.column(header(at, "R² oos"), entities(), |it| Cell::score(it.scores[at][0], 3));
    }
    for (at, _) in results.drawn() {
        let (score, spell): (_, fn(f64) -> String) = if results.is_level() {
            ("scaled RMSE", |it| percent(it, 1))
        } else {
            ("RMSE", number)
        };
        table =
            table.column(header(at, score), entities(), |it| Cell::figure(it.scores[at][1], spell));
    }
    table
}
