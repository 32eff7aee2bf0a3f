//! The text of a starter study.

use outsample::{Frequency, Stamp, Value, spell_name};

use super::Data;
use super::pick::Holds;
use crate::terminal::format::paragraph;

const LISTED_COLUMNS: usize = 24;

/// The first file holds the target. Each of `left_out` comes with the reason.
pub(super) fn study(files: &[Data], left_out: &[(Data, String)], shown_as: &str) -> String {
    let (own, joined) = files.split_first().expect("a study has a file");
    let sizes = Sizes::of(own, joined);
    let x = spell_name(&own.name);
    let (meaning, target, mut features) = match own.holds {
        Holds::Prices => (
            "is taken for a price, and this is its return",
            format!("future_return({x}, ahead)"),
            vec![format!("returns({x}, back)")],
        ),
        Holds::Returns { in_percent: true } => (
            "is taken for returns in percent, and this is their sum",
            format!("future_sum({x} / 100, ahead)"),
            vec![format!("mean({x}, back)")],
        ),
        Holds::Returns { in_percent: false } => (
            "is taken for returns, and this is their sum",
            format!("future_sum({x}, ahead)"),
            vec![format!("mean({x}, back)")],
        ),
        Holds::Levels => (
            "is taken for a level, and this is its value",
            format!("future({x}, ahead)"),
            vec![x.clone(), format!("diff({x}, back)")],
        ),
    };
    let mut text = comment(&format!("A starter study. Edit it, then: outsample run {shown_as}"));
    text += &format!("\n{}", comment(&format!("What to forecast. {x} {meaning} `ahead` rows on.")));
    text += &format!("target = {}\n\n", quoted(&target));

    text += &comment(&format!(
        "Named numbers, here counted in {}. Try another with: --set back={}",
        own.frequency.unit(),
        2 * sizes.back
    ));
    text += &format!("[parameters]\nahead = {}\nback = {}\n\n", sizes.ahead, sizes.back);

    text += &section(own, !joined.is_empty());
    for file in joined {
        text += &format!("\n{}{}", section(file, false), joining(file, own));
    }
    for (file, reason) in left_out {
        let section = section(file, false) + &joining(file, own);
        text += &format!("\n{}", comment(&format!("This file is left out: {reason}.")));
        text.extend(section.lines().map(|line| format!("# {line}\n")));
    }

    text += &format!("\n[backtest]\n{}\n", sizes.backtest);
    text +=
        &comment("Features can only look back. Others to try: std, zscore, moments, lags, ewm.");
    text += &model("own_past", &features);
    if !joined.is_empty() {
        features.extend(joined.iter().map(|file| spell_name(&file.series)));
        text += &format!("\n{}", comment("Do the other files add anything?"));
        text += &model("with_others", &features);
    }
    text
}

fn comment(text: &str) -> String {
    paragraph("# ", text)
}

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

fn key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare && !name.is_empty() { name.into() } else { quoted(name) }
}

fn model(name: &str, features: &[String]) -> String {
    let features: Vec<String> = features.iter().map(|feature| quoted(feature)).collect();
    format!("[[model]]\nname = \"{name}\"\nfeatures = [{}]\n", features.join(", "))
}

fn section(file: &Data, is_joined_to: bool) -> String {
    let listed = file.headers.iter().take(LISTED_COLUMNS).map(|header| spell_name(header));
    let more = if file.headers.len() > LISTED_COLUMNS { " and more" } else { "" };
    let listed = listed.collect::<Vec<_>>().join(", ");
    let mut text = comment(&format!("{}. Its columns: {listed}{more}.", file.extent));
    text += &format!("[[data]]\npath = {}\n", quoted(&file.path));
    text.extend(file.keys.iter().map(|line| format!("{line}\n")));
    if file.name != file.header {
        text += &comment("The columns to use, each under a name that is its own in this study.");
        text += &format!("columns = {{ {} = {} }}\n", key(&file.name), quoted(&file.header));
    }
    if is_joined_to && file.dated_on_first_days {
        text += &comment(
            "CHECK: these rows are dated on their period's first day. The cautious reading, \"day\", \
             lets each see only what the other files knew on that day. If a value is for its whole \
             period or its end (FRED, Yahoo), write \"period\".",
        );
        text += "dated = \"day\"\n";
    }
    text
}

/// When a joined file's rows become known, and the feature that it gives.
fn joining(file: &Data, own: &Data) -> String {
    let (lag, why) = match (file.frequency, own.frequency) {
        (Frequency::Intraday(bar), Frequency::Intraday(_)) => (
            format!("{}min", bar.unsigned_abs().div_ceil(60_000_000)),
            "a bar may be stamped with the time that it opens. If these are stamped at the close, write \"0d\"",
        ),
        (slow @ (Frequency::Weeks(_) | Frequency::Months(_) | Frequency::Irregular(7..)), _)
            if file.holds != Holds::Prices =>
        {
            let days = match slow {
                Frequency::Weeks(_) => 14,
                Frequency::Months(3..=6) => 90,
                Frequency::Months(7..) => 180,
                _ => 45,
            };
            (
                format!("{days}d"),
                "such figures come out weeks after their period ends. Look up the real lag; for market data it is \"0d\"",
            )
        }
        _ => (
            "1d".into(),
            "one date can be a later hour in another market. If these values are out by the time that the target's are, write \"0d\"",
        ),
    };
    let (x, rows) = (spell_name(&file.name), lookback(file.frequency, file.dates.len()));
    let formula = match file.holds {
        Holds::Prices => format!("returns({x}, {rows})"),
        Holds::Returns { .. } => format!("mean({x}, {rows})"),
        Holds::Levels => format!("diff({x}, {rows})"),
    };
    format!(
        "{}known_after = \"{lag}\"\n{}series = {{ {} = {} }}\n",
        comment(&format!("CHECK: this lag is a cautious guess, since {why}.")),
        comment(&format!(
            "Computed on this file's own {} before it is joined.",
            file.frequency.unit()
        )),
        key(&file.series),
        quoted(&formula)
    )
}

/// A natural span to look back over, cut down for a short file.
fn lookback(frequency: Frequency, rows: usize) -> usize {
    let natural = match frequency {
        Frequency::TradingDays => 21,
        Frequency::Days => 30,
        Frequency::Weeks(_) => 13,
        Frequency::Months(months) => 12 / months as usize,
        Frequency::Intraday(_) => 24,
        Frequency::Rows | Frequency::Irregular(_) => 5,
    };
    natural.min(rows / 10).max(1)
}

/// Counts of rows that suit the clock, and the dates that all the files cover.
struct Sizes {
    ahead: usize,
    back: usize,
    backtest: String,
}

impl Sizes {
    fn of(own: &Data, joined: &[Data]) -> Self {
        let is_covered = |date: &&Stamp| {
            joined.iter().all(|it| (it.dates.first()..=it.dates.last()).contains(&Some(date)))
        };
        let rows = own.dates.iter().filter(is_covered).count();
        let (ahead, window) = match own.frequency {
            Frequency::TradingDays if rows >= 500 => (5, 750),
            Frequency::Days if rows >= 500 => (7, 1000),
            Frequency::Weeks(_) => (1, 156),
            Frequency::Months(1) => (1, 120),
            Frequency::Months(_) => (1, 40),
            _ => (1, 500),
        };
        let back = lookback(own.frequency, rows);
        let pairs = rows.saturating_sub(back + ahead);
        let coefficients = 2 + usize::from(own.holds == Holds::Levels) + joined.len();
        let backtest = if pairs >= 3 * window && window >= 5 * coefficients {
            comment(
                "Each forecast is fitted on this many of the latest pairs whose outcomes were known.",
            ) + &format!("window = {window}\n")
        } else {
            let first = (pairs / 3).max(coefficients + 2);
            comment(
                "Each forecast is fitted on all the pairs whose outcomes were known, once there are enough.",
            ) + &format!("window = \"expanding\"\nmin_train = {first}\n")
        };
        Sizes { ahead, back, backtest }
    }
}
