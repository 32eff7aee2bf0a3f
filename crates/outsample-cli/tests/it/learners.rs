//! The forest and the network on real data, beside six seeds of scikit-learn's.

use serde_json::Value;

use crate::support::*;

const MEASURES: [&str; 3] = ["r2_oos", "in_sample_r2", "correlation_with_other_seeds"];

/// The two learners of the `timing` study.
fn study() -> String {
    let path = shared("data/spy_signals_monthly.xlsx");
    let features = "features = ['DP', 'EP', 'CAPE', 'BP', 'T10YR', 'CREDIT', 'VIX']";
    format!(
        "target = 'future_compound(SPY, 1)'\nbacktest.min_train = 60\n\
         [[data]]\npath = '{path}'\nsheet = 'spy returns'\n\
         [[data]]\npath = '{path}'\nsheet = 'signals'\n\
         [[model]]\nname = 'Forest'\nkind = 'forest'\nmax_depth = 5\n{features}\n\
         [[model]]\nname = 'NN'\nkind = 'mlp'\nhidden = [50]\n{features}"
    )
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let (mean_a, mean_b) = (mean(a), mean(b));
    a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>() / (a.len() - 1) as f64
}

fn correlation_with_mean_forecasts(folder: &Folder, name: &str) -> f64 {
    let mut found = read_csv(folder.path("out/forecasts.csv"));
    found.retain(|row| row["model"] == name && !row["actual"].is_empty());
    let expected = read_csv(shared("reference/timing/learner_mean_forecasts.csv"));
    assert_eq!(found.len(), expected.len());
    let pairs = found.iter().zip(&expected).map(|(found, expected)| {
        assert_eq!(found["date"], expected["date"]);
        (found["forecast"].parse::<f64>().unwrap(), expected[name].parse::<f64>().unwrap())
    });
    let (ours, theirs): (Vec<f64>, Vec<f64>) = pairs.unzip();
    covariance(&ours, &theirs) / (covariance(&ours, &ours) * covariance(&theirs, &theirs)).sqrt()
}

#[test]
#[ignore = "needs ../shared"]
fn each_learner_looks_like_one_more_seed_of_scikit_learn() {
    let seeds = std::fs::read(shared("reference/timing/learner_seeds.json")).unwrap();
    let seeds: Value = serde_json::from_slice(&seeds).unwrap();
    let folder = Folder::new();
    folder.write("study.toml", study());
    let summary = folder.summary(&["run", "study.toml", "--out", "out"]);
    for (at, name) in ["Forest", "NN"].into_iter().enumerate() {
        let model = &summary["models"][at];
        let found = [
            model["r2_oos"].as_f64().unwrap(),
            model["in_sample"]["r2"].as_f64().unwrap(),
            correlation_with_mean_forecasts(&folder, name),
        ];
        for (measure, found) in MEASURES.into_iter().zip(found) {
            let theirs: Vec<f64> = serde_json::from_value(seeds[name][measure].clone()).unwrap();
            // The 95% prediction interval from six draws: Student's 2.57 times √(1 + 1/6).
            let reach = 2.78 * covariance(&theirs, &theirs).sqrt();
            assert!(
                (found - mean(&theirs)).abs() < reach,
                "{name}, {measure}: {found}, {theirs:?}"
            );
        }
    }
}
