//! Sweeps, against a separate run of every cell.

use std::collections::{BTreeMap, BTreeSet};

use outsample::summary::{Parameter, Swept, Verdict};
use outsample::{Frequency, Output, Table};

use crate::support::*;

#[track_caller]
fn swept(text: &str, table: &Table) -> Swept {
    let summary = try_sweep(text, std::slice::from_ref(table), None);
    summary.unwrap_or_else(|error| panic!("{error}")).sweep.unwrap()
}

/// By origin, entity and step: the outcome's date, and the squared errors of model and benchmark.
type Errors = BTreeMap<[String; 3], (String, [f64; 2])>;

/// A cell, run as a study of its own.
fn alone(text: &str, table: &Table, swept: &Swept, cell: usize) -> (Outcome, Errors) {
    let mut study = study(text).unwrap();
    swept
        .parameters
        .iter()
        .for_each(|it| study.set_value(&it.name, it.value(cell).clone()).unwrap());
    let outcome = try_run(&study, std::slice::from_ref(table)).unwrap();
    let errors = outcome.rows(Output::Forecasts).into_iter().map(|row| {
        let losses =
            ["forecast", "benchmark"].map(|it| (row.number("actual") - row.number(it)).powi(2));
        (
            ["origin", "entity", "step"].map(|it| row.text(it).to_string()),
            (row.text("date").to_string(), losses),
        )
    });
    let errors = errors.filter(|(_, (_, losses))| !(losses[0] + losses[1]).is_nan()).collect();
    (outcome, errors)
}

fn r2(losses: impl Iterator<Item = [f64; 2]>) -> f64 {
    let [model, benchmark] = losses.fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
    1.0 - model / benchmark
}

/// Checks a sweep of one model and one target.
#[track_caller]
fn check(text: &str, table: &Table) {
    let found = swept(text, table);
    let cells: Vec<_> = (0..found.cells).map(|cell| alone(text, table, &found, cell)).collect();
    let common: Vec<_> =
        cells[0].1.keys().filter(|key| cells.iter().all(|it| it.1.contains_key(*key))).collect();
    let scores: Vec<f64> =
        cells.iter().map(|it| r2(common.iter().map(|key| it.1[*key].1))).collect();
    for (row, (outcome, _)) in found.rows.iter().zip(&cells) {
        let (own, expected) = (&row.scores, &outcome.summary.models[0].scores);
        assert_eq!((own.n, own.hits, row.n_common), (expected.n, expected.hits, common.len()));
        assert_close(
            &[own.r2_oos, row.r2_oos_common],
            &[expected.r2_oos, scores[row.cell]],
            1e-12,
            "R²",
        );
        assert_eq!(row.rank, Some(1 + scores.iter().filter(|&&it| it > scores[row.cell]).count()));
    }
    let choice = |origin: &str| {
        let known = |errors: &Errors| {
            common
                .iter()
                .map(|key| &errors[*key])
                .filter(|it| *it.0 <= *origin)
                .map(|it| it.1[0])
                .sum::<f64>()
        };
        let records = cells.iter().map(|it| (known(&it.1), &it.1));
        records.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    };
    let origins: BTreeSet<&str> = common.iter().map(|key| &*key[0]).collect();
    let chosen: BTreeMap<_, _> =
        origins.into_iter().map(|origin| (origin, choice(origin))).collect();
    let as_you_go = r2(common.iter().map(|key| chosen[&*key[0]][*key].1));
    let (search, path) = (&found.searches[0], found.progression.unwrap());
    let ends = [
        search.as_you_go.as_ref().unwrap().r2_oos,
        *path.as_you_go.last().unwrap(),
        *path.best.last().unwrap(),
    ];
    assert_close(&ends, &[as_you_go, as_you_go, scores[search.best_cell]], 1e-11, "as you go");
    assert!(search.as_you_go.as_ref().unwrap().switches > 0 && found.searches.len() == 1);
}

#[test]
fn cells_are_ranked_and_chosen_as_a_plain_loop_would() {
    let mut table = market(1, 130);
    table.columns[2].values[70] = f64::NAN;
    check(
        "target = 'future_return(P, 3)'\nparameters = { back = 1, signal = 'x' }\n\
         model.features = ['moments(returns(P), 2 * back + 4)', 'mean(signal, back)']\n\
         [sweep.values]\nback = { from = 1, to = 8 }\nsignal = ['x', 'z']\nbacktest.window = [25, 40]",
        &table,
    );
}

#[test]
fn a_panel_chooses_by_the_outcomes_of_all_entities_known_on_each_date() {
    let part = |seed: u64, first: &str, rows: usize| {
        Table::new(
            "part",
            dates(Frequency::Months(3), first, rows),
            [("P", random_walk(seed, rows))],
        )
    };
    let parts = [
        ("a", part(1, "2000-03-31", 50)),
        ("b", part(2, "2001-01-31", 45)),
        ("c", part(3, "2000-05-31", 24)),
        ("d", part(4, "2000-05-31", 5)),
    ];
    check(
        "target = 'future(P, 1..2)'\nparameters.n = 1\nscore.benchmark = 'naive'\nbacktest.min_train = 14\n\
         model = { features = ['lags(P, n)', 'mean(P, 2 * n + 2)'], recursive = true }\nsweep.values.n = [1, 2, 3, 4]",
        &stacked(&parts),
    );
}

#[test]
fn cells_share_no_feature_that_differs() {
    check(
        "target = 'future_return(P, 1)'\nparameters.n = 2\nmodel.features = ['slow', 'noise()']\n\
         sweep.values = { n = { from = 2, to = 9 }, seed = [1, 2, 3, 4] }\n\
         [[data]]\npath = 'data'\nseries.slow = 'mean(x, n)'",
        &market(2, 70),
    );
}

const MOMENTUM: &str = "target = 'future_return(P, forward)'\nparameters = { back = 5, forward = 1 }\n\
                        model.features = ['returns(P, back)']\n";

#[test]
fn only_cells_with_the_same_target_compete() {
    let found = swept(
        &format!(
            "{MOMENTUM}sweep.values = {{ back = [2, 9], forward = [1, 4], calendar.resample = ['D', 'W-FRI'] }}"
        ),
        &market(3, 400),
    );
    assert_eq!(found.searches.len(), 4);
    assert!(
        found
            .searches
            .iter()
            .all(|it| it.cells == 2 && it.fixed.keys().eq(["forward", "calendar.resample"]))
    );
    assert!(found.searches.is_sorted_by(|a, b| a.r2_oos >= b.r2_oos));
}

#[test]
fn a_cell_that_cannot_run_is_reported_and_the_rest_go_on() {
    let found = swept(&format!("{MOMENTUM}sweep.values.back = [0, 5, 5000, 10]"), &market(4, 200));
    assert_eq!(found.rows.iter().map(|row| row.cell).collect::<Vec<_>>(), [1, 3]);
    assert_eq!(found.failures.iter().map(|it| it.cells[0]).collect::<Vec<_>>(), [0, 2]);
    assert_eq!(found.scores_table().rows().len(), 4);
}

#[test]
fn a_look_ahead_cell_is_marked_and_never_wins() {
    let text = "target = 'future_return(P, 10)'\nbacktest.window = 12\nmodel.features = ['returns(P, 10)']\n\
                sweep.values.model.1.purge = [false, true]";
    let found = swept(text, &market(5, 300));
    assert!(found.rows[0].r2_oos_common > found.rows[1].r2_oos_common);
    assert_eq!(
        (found.rows[0].mark, found.rows[0].rank, found.searches[0].best_cell),
        (Some("look-ahead"), None, 1)
    );
}

#[test]
fn main_effects_are_means_over_the_other_parameters() {
    let found = swept(
        &format!("{MOMENTUM}sweep.values = {{ back = [2, 5, 9], score.interval = [0.5, 0.9] }}"),
        &market(6, 200),
    );
    let means: Vec<f64> =
        found.rows.chunks(2).map(|rows| mean(rows.iter().map(|it| it.r2_oos_common))).collect();
    let [back, idle] = &found.main_effects[..] else { panic!() };
    assert_close(
        &back.levels.iter().map(|it| it.mean_r2_oos).collect::<Vec<_>>(),
        &means,
        1e-14,
        "means",
    );
    assert_close(&[back.share, idle.share], &[1.0, 0.0], 1e-12, "shares");
}

#[test]
fn ranges_and_designs_give_the_values_that_they_promise() {
    let drawn = |sweep: &str| {
        let text = format!(
            "target = 'future_return(P, 1)'\nparameters = {{ a = 1, b = 1 }}\nmodel.kind = 'naive'\n[sweep]\n{sweep}"
        );
        let found = swept(&text, &market(7, 30));
        let of = |it: &Parameter| {
            (0..found.cells).map(|cell| Parameter::spell(it.value(cell))).collect::<Vec<_>>()
        };
        found.parameters.iter().map(of).collect::<Vec<_>>()
    };
    for (range, values) in [
        ("from = 2, to = 5", "2 3 4 5"),
        ("from = 0, to = 25, step = 10", "0 10 20"),
        ("from = -0.3, to = 0.3, step = 0.1", "-0.3 -0.2 -0.1 0.0 0.1 0.2 0.3"),
        ("from = 0.01, to = 10, log = true, points = 4", "0.01 0.1 1.0 10.0"),
        ("from = 1, to = 4, log = true", "1 2 3 4"),
    ] {
        assert_eq!(drawn(&format!("values.a = {{ {range} }}"))[0].join(" "), values);
    }
    for design in ["sobol", "latin-hypercube"] {
        let cells = drawn(&format!(
            "design = '{design}'\nsamples = 32\nvalues = {{ a = {{ from = 0.0, to = 32.0 }}, b = {{ from = 1, to = 4 }} }}"
        ));
        let slices: BTreeSet<usize> =
            cells[0].iter().map(|it| it.parse::<f64>().unwrap() as usize).collect();
        assert_eq!(slices.len(), 32, "{design}");
        assert!(
            ["1", "2", "3", "4"].iter().all(|whole| cells[1]
                .iter()
                .filter(|it| it == whole)
                .count()
                == 8)
        );
    }
}

#[test]
fn the_search_is_tested_as_a_whole_and_alike_on_any_number_of_threads() {
    let x = normals(8, 407);
    let r = x.iter().zip(normals(9, 400)).map(|(x, noise)| 0.01 * (0.7 * x + noise)).collect();
    let tables = [daily([("r", r), ("x", x[7..].to_vec())])];
    for (target, benchmark) in [("future_sum(r, 1)", "mean"), ("future(r, 1)", "mean")] {
        let top = format!(
            "target = '{target}'\nscore.benchmark = '{benchmark}'\nparameters.k = 6\nmodel.features = ['lag(x, k)']\n"
        );
        let search = |range: &str| {
            try_sweep(&format!("{top}sweep.values.k = {range}"), &tables, Some(99)).unwrap()
        };
        let [one, many] =
            [1, 4].map(|threads| on_threads(threads, || search("{ from = 0, to = 39 }")));
        assert_eq!(serde_json::to_string(&one).unwrap(), serde_json::to_string(&many).unwrap());
        let found = one.sweep.unwrap();
        assert_eq!((found.searches[0].best_cell, found.verdict), (6, Some(Verdict::Skill)));
        // A sweep of one cell is an audit, and a wider search finds more by chance.
        let single = search("6").sweep.unwrap().placebo.unwrap().scores;
        let audited = audit(&top, &tables, 99).models.remove(0).audit.unwrap().placebo.scores;
        assert_close(&single, &audited, 1e-9, target);
        assert!(quantile(&found.placebo.unwrap().scores, 0.5) > quantile(&single, 0.9));
    }
}

#[test]
fn a_wrong_sweep_is_refused_with_the_cause() {
    let tables = [market(9, 100)];
    for (sweep, cause) in [
        ("values.bakc = [1, 2]", "did you mean `back`?"),
        ("values.window = [30, 40]", "did you mean `backtest.window`?"),
        ("values.backtest.windw = [30]", "did you mean `window`?"),
        ("values.model.1.cutof = [1]", "did you mean `cutoff`?"),
        ("values.data.path = ['a', 'b']", "files are read once"),
        ("values.back = []", "no value"),
        ("values.back = { from = 5, to = 2 }", "at least `from`"),
        ("values.back = { from = 5, too = 9 }", "did you mean `to`?"),
        ("values.back = { from = 0, to = 9, log = true }", "above 0"),
        ("values.back = { from = 1, to = 9, step = 0 }", "above 0"),
        ("values.back = { from = 1, to = 1000000000000 }", "1,000,000 cells"),
        (
            "values = { back = { from = 1, to = 2000 }, forward = { from = 1, to = 2000 } }",
            "1,000,000 cells",
        ),
        ("values.back = { from = 0, to = 1, points = 5 }", "write from = 0.0"),
        ("values.back = [1]\nsamples = 5", "takes no `samples`"),
        ("values.back = [1]\ndesign = 'sobol'\nsamples = 65537", "65,536"),
        ("design = 'sobel'", "did you mean `sobol`?"),
        ("", "not 0"),
    ] {
        let text = format!("{MOMENTUM}[sweep]\n{sweep}");
        let said = try_sweep(&text, &tables, None).err().unwrap().to_string();
        assert!(said.contains(cause) && said.contains("study.toml, line"), "{said}");
        assert_eq!(refusal(&text, &tables), said);
    }
    let said = |text: &str| try_sweep(text, &tables, None).err().unwrap().to_string();
    assert!(said(MOMENTUM).contains("[sweep.values]"));
    assert!(
        said(&format!("{MOMENTUM}sweep.values.back = [500, 600]"))
            .contains("no cell can run, such as back = 500")
    );
}

#[test]
fn cells_with_the_same_forecasts_are_ranked_by_their_strategies() {
    let text = format!(
        "{MOMENTUM}strategy.weight = 'sign(forecast)'\nsweep.values.strategy.cost_bps = [50, 0, 10]"
    );
    let summary = try_sweep(&text, &[market(10, 200)], None).unwrap();
    assert!(summary.data_notes.concat().contains("`strategy.cost_bps` changed no forecast"));
    assert_eq!(summary.sweep.unwrap().searches[0].best_cell, 1);
}
