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
    "kind = 'ridge'",
    "kind = 'lasso'\npenalty = [0.001, 0.1]",
    "kind = 'elastic-net'\npenalty = 0.001\nl1_ratio = 0.8",
    "kind = 'mean'",
    "kind = 'naive'",
    "kind = 'drift'",
    "kind = 'seasonal-naive'\nperiod = 3",
    "floor = 0",
    "recursive = true",
    "kind = 'neighbour'\nrecursive = true\nfloor = 99",
    "kind = 'average'\nof = ['a', 'b']\nby = 'past-error'",
    "kind = 'average'\nof = ['a', 'b', 'c']\nby = 'median'",
    "kind = 'column'\ndated_by = 'origin'",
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
    let signatures = outsample::signatures();
    let other = (signatures.choose(random).unwrap().as_str(), pick(random, MODELS));
    let either = |word: &str| settings.contains(word) || other.1.contains(word);
    let steps = if either("column") { 3 } else { 4 };
    let target = if either("recursive") { "future(P, H)" } else { target };
    let target = target.replace('H', pick(random, &["1", "2", "5", "1..3"][..steps]));
    let window =
        pick(random, &["'expanding'", "16", "25\nmin_train = 18", "'expanding'\nmin_train = 17"]);
    let sample = pick(
        random,
        &[
            "",
            "",
            "refit_every = 4",
            "test = 2000-05-01",
            "test = 2000-05-01\nrefit_every = 3",
            "holdout = 2000-06-01",
        ],
    );
    let resample = pick(random, &["", "", "", "resample = 'D'", "resample = 'W-WED'"]);
    let seed: u8 = random.random();
    let mut text = format!(
        "target = '{target}'\nseed = {seed}\n[calendar]\n{resample}\n[backtest]\nwindow = {window}\n{sample}\n"
    );
    for (signature, settings) in [(signature, settings), other] {
        let is = |word: &str| settings.contains(word);
        let feature = call(random, signature);
        let features = match () {
            _ if ["'mean'", "naive", "drift", "average"].into_iter().any(is) => String::new(),
            _ if is("column") => "features = ['z']".into(),
            _ if is("recursive") => {
                format!("features = ['lag(P, 1)', '{}']", of_price_alone(&feature))
            }
            _ => format!("features = ['z', '{feature}']"),
        };
        text += &format!("[[model]]\n{settings}\n{features}\n");
    }
    if either("average") {
        text += &format!(
            "[[model]]\nname = 'a'\nfeatures = ['{}']\n[[model]]\nname = 'b'\nfeatures = ['z']\n\
             [[model]]\nname = 'c'\nkind = 'naive'\n",
            call(random, signature)
        );
    }
    text
}

/// The formula with every column replaced by `P`, as recursion demands.
fn of_price_alone(formula: &str) -> String {
    if formula.contains("noise") {
        return "trend()".into();
    }
    let words = formula.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    words
        .map(|word| if word.len() == 2 { word.replace(['x', 'z', 'r'], "P") } else { word.into() })
        .collect()
}
