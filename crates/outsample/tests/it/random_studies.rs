//! Random studies, drawn from the engine's own lists so that a new function or kind joins in.

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::Random;

/// Settings for each kind of model. A test holds this to every kind and key that exists.
pub(crate) const MODELS: &[&str] = &[
    "kind = 'ols'",
    "intercept = false",
    "select = 't'\ncutoff = 1",
    "select = 't'\nerrors = 'newey-west'\ncutoff = 1",
    "select = 'aic'\nkeep = ['z']",
    "select = 'bic'",
    "select = 'adj-r2'",
    "kind = 'neighbour'",
    "window = 20\nmin_train = 19",
    "kind = 'forest'\ntrees = 2\nmax_depth = 2\nmin_leaf = 2\nmax_features = 1\nbootstrap = true",
    "kind = 'mlp'\nhidden = [3]\nepochs = 1\nlearning_rate = 0.1\nalpha = 0.01",
    "kind = 'mean'",
    "kind = 'naive'",
];

fn pick<'a>(random: &mut Random, choices: &[&'a str]) -> &'a str {
    choices.choose(random).unwrap()
}

fn call(random: &mut Random, signature: &str) -> String {
    let (name, parameters) = signature.trim_end_matches(')').split_once('(').unwrap();
    let mut argument = |parameter: &str| match parameter.split('=').next().unwrap() {
        "x" => {
            pick(random, &["x", "P", "returns(P)", "x * lag(z, 2)", "x > 0.5", "mean(x, 3) ^ 2"])
        }
        "p" => "P",
        "r" => "r",
        "n" if ["lag", "diff", "returns", "log_returns", "lags"].contains(&name) => {
            pick(random, &["1", "2", "4"])
        }
        "n" => pick(random, &["4", "9", "all"]),
        "q" => pick(random, &["0.1", "0.5", "0.9"]),
        "lo" => "-1",
        "hi" => "abs(z)",
        "span" | "m" | "k" => pick(random, &["2", "3"]),
        other => panic!("add a value for the parameter `{other}`"),
    };
    let arguments: Vec<&str> =
        parameters.split(", ").filter(|it| !it.is_empty()).map(&mut argument).collect();
    format!("{name}({})", arguments.join(", "))
}

/// A study whose first model uses the function `signature` and the given settings.
pub(crate) fn random_study(random: &mut Random, signature: &str, settings: &str) -> String {
    let target = pick(
        random,
        &[
            "future_return(P, H)",
            "future_log_return(P, H)",
            "future_compound(r, H)",
            "future_sum(r, H)",
            "future(P, H)",
            "future(std(r, 3), H)",
        ],
    );
    let target = target.replace('H', pick(random, &["1", "2", "5", "1..3"]));
    let window =
        pick(random, &["'expanding'", "16", "25\nmin_train = 18", "'expanding'\nmin_train = 17"]);
    let refit = pick(random, &["1", "1", "4"]);
    let test = pick(random, &["", "", "test = 2000-05-01"]);
    let resample = pick(random, &["", "", "", "resample = 'D'", "resample = 'W-WED'"]);
    let seed: u8 = random.random();
    let mut text = format!(
        "target = '{target}'\nseed = {seed}\n[calendar]\n{resample}\n\
         [backtest]\nwindow = {window}\nrefit_every = {refit}\n{test}\n"
    );
    let signatures = outsample::signatures();
    let other = (signatures.choose(random).unwrap().as_str(), pick(random, MODELS));
    for (signature, settings) in [(signature, settings), other] {
        text += &format!("[[model]]\n{settings}\n");
        if !["mean", "naive"].iter().any(|baseline| settings.contains(baseline)) {
            text += &format!("features = ['z', '{}']\n", call(random, signature));
        }
    }
    text
}
