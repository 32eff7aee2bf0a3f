//! The timing rule: nothing after an origin can change a bit of what was forecast at it.

use outsample::{Frequency, Output, Stamp, Table};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::random_studies::{MODELS, random_study};
use crate::support::*;

/// Everything that was worked out at origins up to `cut`.
fn known_by(outcome: &Outcome, cut: Stamp) -> Vec<Row> {
    let (cut, outputs) = (cut.to_string(), [Output::Forecasts, Output::Coefficients, Output::Fits]);
    let rows = outputs.into_iter().flat_map(|output| outcome.rows(output));
    // Under `holdout`, the only forecasts at the last row are live ones, and cutting moves that row.
    let is_holdout = outcome.summary.study["backtest"].get("holdout").is_some();
    rows.filter(|row| {
        row.text("origin") < cut.as_str() || (row.text("origin") == cut && !is_holdout)
    })
    .map(|row| row.clone().without(&["actual", "date"]))
    .collect()
}

/// `table` with the rows after `cut` removed, replaced, made huge, or riddled with holes.
fn altered(table: &Table, cut: Stamp, how: usize, random: &mut Random) -> Table {
    let mut table = table.clone();
    let kept = table.dates.partition_point(|&date| date <= cut);
    if how == 0 {
        table.dates.truncate(kept);
        table.columns.iter_mut().for_each(|column| column.values.truncate(kept));
    }
    for value in table.columns.iter_mut().flat_map(|column| &mut column.values[kept..]) {
        *value *= match how {
            1 => random.random_range(0.5..2.0),
            2 => 1000.0,
            _ => [1.0, 1.1, f64::NAN][random.random_range(0..3)],
        };
    }
    table
}

/// Whether altering the future changed the past. None if the study cannot run on so few rows.
fn leaks(text: &str, seed: u64) -> Option<bool> {
    let random = &mut Random::seed_from_u64(seed);
    let rows = if text.contains("W-WED") { 800 } else { 200 };
    let mut table = market(seed, rows);
    for _ in 0..5 {
        table.columns[random.random_range(0..4)].values[random.random_range(0..rows)] = f64::NAN;
    }
    // A Wednesday with values, so that the cut also ends a resampled week.
    let wednesday =
        |row: usize| row % 5 == 2 && table.columns.iter().all(|it| !it.values[row].is_nan());
    let cut = table.dates
        [(random.random_range(rows * 6 / 10..rows * 9 / 10)..rows).find(|&row| wednesday(row))?];
    let study = study(text).unwrap();
    let before = known_by(&try_run(&study, std::slice::from_ref(&table)).ok()?, cut);
    let mut leaked = false;
    for how in 0..4 {
        leaked |=
            known_by(&try_run(&study, &[altered(&table, cut, how, random)]).ok()?, cut) != before;
    }
    (!before.is_empty()).then_some(leaked)
}

#[test]
fn later_rows_change_no_earlier_forecast_for_any_function_or_model() {
    let signatures = outsample::signatures();
    let cases: Vec<_> =
        signatures.iter().flat_map(|it| MODELS.iter().map(move |model| (it, model))).collect();
    cases.par_iter().enumerate().for_each(|(case, (signature, settings))| {
        let random = &mut Random::seed_from_u64(case as u64);
        let mut attempts = (0..20).filter_map(|_| {
            let text = random_study(random, signature, settings);
            Some((leaks(&text, random.random::<u32>().into())?, text))
        });
        let (leaked, text) =
            attempts.next().unwrap_or_else(|| panic!("no study ran: {signature}, {settings}"));
        assert!(!leaked, "{text}");
    });
}

#[test]
fn in_a_panel_no_entity_s_later_rows_change_any_earlier_forecast() {
    let (signatures, cut) = (outsample::signatures(), date("2000-08-16"));
    MODELS.par_iter().enumerate().for_each(|(case, settings)| {
        let random = &mut Random::seed_from_u64(case as u64);
        let parts = [("A", 0, 200), ("B", 15, 220), ("C", 30, 170)].map(|(name, late, rows)| {
            let mut part = market(random.random::<u32>().into(), rows);
            part.dates = dates(Frequency::TradingDays, "2000-01-03", late + rows).split_off(late);
            (name, part)
        });
        // Every step of a range, unless a column holds the forecasts.
        let (text, full) = (0..200)
            .find_map(|_| {
                let signature = signatures.choose(random).unwrap();
                let text = random_study(random, signature, settings);
                let suits = (text.contains("1..3") || settings.contains("column"))
                    && !text.contains("W-WED");
                let full =
                    try_run(&study(suits.then_some(&text)?).unwrap(), &[stacked(&parts)]).ok()?;
                (full.summary.panel.as_ref()?.entities == 3).then_some((text, full))
            })
            .unwrap_or_else(|| panic!("no study ran: {settings}"));
        let before = known_by(&full, cut);
        assert!(!before.is_empty(), "{text}");
        for how in 0..4 {
            let parts =
                parts.each_ref().map(|(name, part)| (name, altered(part, cut, how, random)));
            assert!(known_by(&run(&text, &stacked(&parts)), cut) == before, "{how}\n{text}");
        }
    });
}

#[test]
fn values_published_later_change_no_earlier_forecast() {
    // A file's frequency and first date, and the days from a row's date to its period's end.
    let files = [
        (Frequency::TradingDays, "1999-12-01", 0),
        (Frequency::Days, "1999-12-01", 0),
        (Frequency::Weeks(1), "1999-12-03", 0),
        (Frequency::Weeks(1), "1999-12-06", 6),
        (Frequency::Months(1), "1999-06-30", 0),
        (Frequency::Months(1), "1999-06-01", 31),
    ];
    (0..300_u64).into_par_iter().for_each(|seed| {
        let random = &mut Random::seed_from_u64(seed);
        let (frequency, first, to_end) = files[seed as usize % files.len()];
        let lag: i64 = *[0, 1, 3, 45].choose(random).unwrap();
        let calendar = ["", "resample = 'W-FRI'", "resample = 'M'", "resample = 'M'\nsum = ['v']"].choose(random).unwrap();
        let feature = ["v", "own", "mean(v, 3)"].choose(random).unwrap();
        let text = format!(
            "target = 'future_return(P, 2)'\nmodel = {{ features = ['{feature}'], window = 8 }}\n[calendar]\n{calendar}\n\
             [[data]]\npath = 'a'\n[[data]]\npath = 'b'\nknown_after = '{lag}d'\nseries.own = 'diff(v)'"
        );
        let mut dates = dates(frequency, first, 1000);
        dates.retain(|day| *day < date("2002-06-01"));
        let values = normals(seed, dates.len());
        let (clock, joined) = (market(seed, 600), Table::new("b", dates, [("v", values)]));
        let full = run_all(&text, &[clock.clone(), joined.clone()]);
        let origins = full.rows(Output::Forecasts);
        let cut = date(origins[random.random_range(origins.len() / 2..origins.len() - 3)].text("origin"));
        let known = |row: &Stamp| {
            let end = if to_end == 31 { Stamp::from(row.date().last_of_month()).days() } else { row.days() + to_end };
            end + lag <= cut.days()
        };
        let last_known = *joined.dates.iter().rfind(|row| known(row)).unwrap();
        for how in 0..4 {
            let tables = [altered(&clock, cut, how, random), altered(&joined, last_known, how, random)];
            assert!(known_by(&run_all(&text, &tables), cut) == known_by(&full, cut), "{first}, {cut}, {how}\n{text}");
        }
    });
}

#[test]
fn the_same_check_fails_without_purging() {
    for (seed, settings) in MODELS[..8].iter().enumerate() {
        let text =
            format!("target = 'future_return(P, 5)'\n[[model]]\nfeatures = ['z']\n{settings}\n");
        assert_eq!(leaks(&text, seed as u64), Some(false));
        assert_eq!(leaks(&format!("{text}purge = false"), seed as u64), Some(true), "{text}");
    }
}

#[test]
fn the_random_studies_cover_every_kind_and_setting() {
    let all = MODELS.join("\n");
    outsample::model_kinds().for_each(|kind| assert!(all.contains(&format!("'{kind}'")), "{kind}"));
    let keys = outsample::section_keys().into_iter().filter(|(section, _)| *section == "model");
    for (_, key) in keys.filter(|(_, key)| !["name", "features", "purge"].contains(&key.name)) {
        assert!(all.contains(&format!("{} = ", key.name)), "{}", key.name);
    }
}

#[test]
fn one_thread_and_many_agree_to_the_bit() {
    let table = market(1, 2500);
    let random = &mut Random::seed_from_u64(1);
    for settings in MODELS {
        let text = random_study(random, "skew(r, n)", settings).replace("'expanding'", "40");
        let [one, many] = [1, 5].map(|threads| {
            let outcome = on_threads(threads, || run(&text, &table));
            (
                known_by(&outcome, date("2100-01-01")),
                serde_json::to_string(&outcome.summary).unwrap(),
            )
        });
        assert!(one == many, "{text}");
    }
}
