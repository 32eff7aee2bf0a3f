//! The forest and the network in whole studies.

use outsample::{Output, Table};

use crate::support::*;

/// The next return depends on the size of `x` and on its product with `z`, which no line can follow.
fn planted(rows: usize) -> Table {
    let [x, z, w, noise] = [1, 2, 3, 4].map(|seed| normals(seed, rows));
    let signal = |row: usize| x[row].abs() - 0.8 + 0.5 * x[row] * z[row];
    let r = (0..rows).map(|row| 0.01 * (signal(row.saturating_sub(1)) + 0.4 * noise[row]));
    let r = r.collect();
    daily([("r", r), ("x", x), ("z", z), ("w", w)])
}

fn study_of(backtest: &str, models: &[&str]) -> String {
    let model = |settings| format!("[[model]]\nfeatures = ['x', 'z', 'w']\n{settings}\n");
    let models: String = models.iter().map(model).collect();
    format!("target = 'future_sum(r, 1)'\n[backtest]\n{backtest}\n{models}")
}

fn forecasts(model: &str) -> Vec<f64> {
    let text = study_of("min_train = 50\nrefit_every = 100", &[model]);
    run(&text, &planted(100)).numbers(Output::Forecasts, "forecast")
}

#[test]
fn both_beat_ols_out_of_sample_on_a_bent_signal() {
    let models = ["kind = 'ols'", "kind = 'forest'", "kind = 'mlp'"];
    let outcome = run(&study_of("min_train = 400\nrefit_every = 150", &models), &planted(700));
    let r2: Vec<f64> = outcome.summary.models.iter().map(|model| model.scores.r2_oos).collect();
    assert!(r2[0] < 0.05 && r2[1] > 0.55 && r2[2] > 0.65, "{r2:?}");
}

#[test]
fn a_fit_forecasts_its_own_origin_alike_however_many_more_it_serves() {
    for model in ["kind = 'forest'\ntrees = 5\nmax_features = 2", "kind = 'mlp'\nepochs = 3"] {
        let [each, seventh] = ["", "refit_every = 7"].map(|refit| {
            run(&study_of(refit, &[model]), &planted(70)).numbers(Output::Forecasts, "forecast")
        });
        let same: Vec<usize> = (0..each.len()).filter(|&at| each[at] == seventh[at]).collect();
        assert_eq!(same, Vec::from_iter((0..each.len()).step_by(7)), "{model}");
    }
}

#[test]
fn settings_mean_what_they_mean_in_scikit_learn() {
    let forest = |settings: &str| forecasts(&format!("kind = 'forest'\ntrees = 4\n{settings}"));
    let groups: [&[&str]; 5] = [
        &["", "max_features = 1.0", "max_features = 3", "max_features = 9", "max_depth = 'None'"],
        &[
            "max_features = 1",
            "max_features = 0.1",
            "max_features = 'sqrt'",
            "max_features = 'log2'",
        ],
        &["max_features = 2", "max_features = 0.99"],
        &["min_leaf = 7", "min_leaf = 0.125"],
        &["bootstrap = false"],
    ];
    let firsts = groups.map(|group| forest(group[0]));
    for (group, first) in groups.iter().zip(&firsts) {
        group.iter().for_each(|settings| assert_eq!(&forest(settings), first, "{settings}"));
        assert_eq!(firsts.iter().filter(|other| *other == first).count(), 1, "{group:?}");
    }
    let defaults = "hidden = 100\nepochs = 200\nlearning_rate = 1e-3\nalpha = 1e-4";
    assert_eq!(forecasts("kind = 'mlp'"), forecasts(&format!("kind = 'mlp'\n{defaults}")));
}

#[test]
fn absurd_settings_are_refused_at_their_line() {
    let deep = format!("hidden = {:?}", [1; 101]);
    let wild = format!("learning_rate = 10\nhidden = {:?}", [30; 20]);
    let cases = [
        ("forest", "trees = 1_000_000_000", "from 1 to 100,000"),
        ("forest", "trees = 0", "from 1 to 100,000"),
        ("forest", "max_depth = 0", "\"none\" for no limit"),
        ("forest", "min_leaf = 0", "from 1"),
        ("forest", "max_features = 0", "a share above 0.0"),
        ("forest", "max_features = 1.5", "a share above 0.0"),
        ("forest", "max_features = 'auto'", "\"sqrt\""),
        ("mlp", "hidden = [1_000_000_000]", "from 1 to 10,000"),
        ("mlp", "hidden = [5, 0]", "from 1 to 10,000"),
        ("mlp", "hidden = [5000, 5000]", "the limit is 10,000,000"),
        ("mlp", &deep, "at most 100 hidden layers"),
        ("mlp", "epochs = 0", "from 1 to 1,000,000"),
        ("mlp", "learning_rate = 0", "above 0"),
        ("mlp", "alpha = -1", "from 0"),
        ("mlp", &wild, "diverged"),
    ];
    for (kind, setting, cause) in cases {
        let text = study_of("", &[&format!("kind = '{kind}'\n{setting}")]);
        let message = refusal(&text, &[planted(40)]);
        assert!(message.contains(cause) && message.contains("line 7"), "{message}");
    }
    for kind in ["forest", "mlp"] {
        let text =
            format!("target = 'future_sum(r, 1)'\nmodel = {{ kind = '{kind}', features = [] }}");
        assert!(refusal(&text, &[planted(40)]).contains("at least one feature"));
    }
}
