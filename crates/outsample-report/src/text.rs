//! Numbers and phrases for people to read, the same on a page and in a terminal.

use outsample::summary::{LuckMethod, Model, ModelAudit, Summary, Swept};
use outsample::{count, grouped};

/// Stands for a number that is undefined.
pub(crate) const NONE: &str = "-";

/// About four significant digits.
pub fn number(x: f64) -> String {
    match x.abs() {
        size if !size.is_finite() => NONE.into(),
        0.0 => "0".into(),
        size if !(1e-4..1e15).contains(&size) => format!("{x:.2e}"),
        size if size >= 1e4 => {
            format!("{}{}", if x < 0.0 { "-" } else { "" }, grouped(size.round() as usize))
        }
        size => format!("{x:.*}", (3.0 - size.log10().floor()) as usize),
    }
}

/// So many decimals, unless the number is huge.
pub fn fixed(x: f64, decimals: usize) -> String {
    if x.abs() < 1e5 { format!("{x:.decimals$}") } else { number(x) }
}

/// The same, with a plus sign above zero.
pub fn signed(x: f64, decimals: usize) -> String {
    format!("{}{}", if x > 0.0 { "+" } else { "" }, fixed(x, decimals))
}

/// `0.25` as `25%`.
pub fn percent(share: f64, decimals: usize) -> String {
    if share.is_finite() { fixed(100.0 * share, decimals) + "%" } else { NONE.into() }
}

/// Three decimals, or `<0.001`.
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { fixed(p, 3) }
}

/// Why a model's scores cannot be taken as they stand.
pub(crate) fn caveat(model: &Model) -> Option<&'static str> {
    match (model.out_of_sample, model.timing_verified) {
        (false, _) => Some("look-ahead"),
        (true, false) => Some("timing not verified"),
        (true, true) => None,
    }
}

/// A model's name, and any doubt about its timing.
pub fn label(model: &Model) -> String {
    caveat(model).map_or_else(|| model.name.clone(), |doubt| format!("{} ({doubt})", model.name))
}

/// `5 trading days`, or `1 to 4 quarters`.
pub fn rows(summary: &Summary, steps: &[usize]) -> String {
    let unit = summary.clock.unit;
    match steps {
        [1] => format!("1 {}", unit.trim_end_matches('s')),
        [first, .., last] => format!("{first} to {last} {unit}"),
        _ => format!("{} {unit}", grouped(steps[0])),
    }
}

/// What it was tested on.
pub fn sample(summary: &Summary) -> String {
    let entities = summary.panel.as_ref().map(|it| format!(" of {}", count(it.entities, "entity")));
    format!(
        "Tested on {}{}, for {} to {}, against the `{}` benchmark.",
        count(summary.models[0].scores.n, "forecast"),
        entities.unwrap_or_default(),
        summary.clock.test_from,
        summary.clock.test_to,
        summary.benchmark
    )
}

/// The share of outcomes that intervals aim to hold: `90%`.
pub fn interval(summary: &Summary) -> String {
    format!("{}%", (1e4 * summary.interval).round() / 100.0)
}

/// How to read the table of scores.
pub fn legend(summary: &Summary) -> String {
    let contenders = summary.models.iter().filter(|model| model.scores.r2_oos > 0.0);
    let test = match contenders.map(|model| model.nests_benchmark).collect::<Vec<_>>() {
        nests if nests.iter().all(|&nests| nests) => "Clark-West",
        nests if !nests.contains(&true) => "Diebold-Mariano",
        _ => "Clark-West where a model nests the benchmark, else Diebold-Mariano",
    };
    let luck = match search(summary) {
        Some(_) => String::new(),
        None => format!("Where it did better, p is the chance of that by luck ({test}). "),
    };
    let first = &summary.models[0].scores;
    let mut legend = format!(
        "R² oos is the share of the benchmark's squared error that a model removed, out of sample; below 0 \
         it did worse. {luck}Hits are directions called right; \
         always calling the commoner one gets {}. Covered is the share of outcomes inside the {} interval.",
        percent(first.majority_hits as f64 / first.n as f64, 0),
        interval(summary)
    );
    if summary.models.iter().any(|model| !model.out_of_sample) {
        legend += " Look-ahead models trained on outcomes that were not yet known, so no one could have had their scores.";
    }
    legend
}

/// The models that were audited, each with what was found.
pub fn audited(summary: &Summary) -> impl Iterator<Item = (&Model, &ModelAudit)> + Clone {
    summary.models.iter().filter_map(|model| Some((model, model.audit.as_ref()?)))
}

/// How to read an audit's p-values.
pub fn luck_legend(summary: &Summary) -> String {
    let draws = audited(summary).map(|(_, it)| it.placebo.draws).max().unwrap_or(0);
    let has_placebos = audited(summary).any(|(_, it)| it.placebo.method == LuckMethod::Placebos);
    let source = match (draws, has_placebos) {
        (0, _) => "There are too few periods to test".into(),
        (_, true) => format!(
            "p is how often the model did as well on {} histories that cannot be forecast",
            grouped(draws)
        ),
        (_, false) => format!(
            "p is how often {} resamples of the errors, with the gain taken out, did as well",
            grouped(draws)
        ),
    };
    format!(
        "{source}. The adjusted p allows for trying every model here; skill needs it at 0.05 or less."
    )
}

/// The sweep, if there was one and it had cells to rank.
pub fn search(summary: &Summary) -> Option<&Swept> {
    summary.sweep.as_ref().filter(|swept| !swept.searches.is_empty())
}

/// What a sweep tried.
pub fn tried(swept: &Swept) -> String {
    let names: Vec<&str> = swept.parameters.iter().map(|it| it.name.as_str()).collect();
    let cells = count(swept.cells, "cell");
    format!("Tried {cells} ({}) over {}.", swept.design.name(), names.join(", "))
}

/// How to read a table of at most `shown` searches.
pub fn search_legend(swept: &Swept, shown: usize) -> String {
    let mut legend = String::from(
        "Cells with the same target are ranked on the forecasts that all of them made. Picking the best is \
         hindsight; as you go is the R² oos of following, at each origin, the cell that had erred least by then.",
    );
    if swept.searches.len() > shown {
        legend += &format!(" These are the best {shown} of {}.", grouped(swept.searches.len()));
    }
    legend
}
