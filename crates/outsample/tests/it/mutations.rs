//! A damaged study gives a plan or an error, never a panic or a hang.
//!
//! For a longer search, set `FUZZ_TIMES` to a multiple of the cases, and `FUZZ_SEED`.

use outsample::{Plan, Study, Table};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{daily, random_walk};

const STUDIES: [&str; 3] = [
    r#"target = "future_return(P, 5)"
[[data]]
path = "a"
[parameters]
n = 20
[series]
r = "returns(P, 1)"
[backtest]
window = "n"
test = 30
[score]
zero_tolerance = [0.01]
[[model]]
features = ["moments(r, n)", "lags(`x`, 3)", "-(x ^ 2) / clip(x, 0, 1) >= 1e-3"]
select = "t"
"#,
    r#"target = "future(x, 1..4)"
seed = 3
[[data]]
path = "a"
known_after = "2d"
columns = { x = "x", Q = "P" }
series = { d = "diff(Q, 2)" }
[calendar]
from = 2000-01-05
resample = "W-FRI"
[[model]]
name = "m"
features = ["trend()", "season(4)", "quantile(d, all, 0.5)", "ewm(x, 3) * noise()"]
[[model]]
kind = "naive"
"#,
    r#"target = "future_sum(log_returns(P), 2)"
data.path = "a"
backtest = { refit_every = 5, min_train = 10 }
model = [{ kind = "forest", trees = 3, features = ["zscore(lag(x, 1), 9)", "rebase(P)"] }]
"#,
];
const SCRAPS: &str = "( ) , ` - ^ * .. . = \" [ ] { } é \\u0000 \\n all x r n lag( lags( moments( \
                      season( future( (((((((((( e";
const NUMBERS: &str = "0 -1 1 2 0.5 1e308 1e999 nan inf 99999 4294967296 9223372036854775807 \
                       18446744073709551615 1..99999999 3..1 n";

fn mutate(text: &mut String, random: &mut Xoshiro256PlusPlus) {
    let start = text.floor_char_boundary(random.random_range(0..=text.len()));
    let end = text.floor_char_boundary(start + random.random_range(0..8));
    let kind = random.random_range(0..8);
    let mut one_of =
        |words: &'static str| *words.split(' ').collect::<Vec<_>>().choose(random).unwrap();
    let digit = text[start..].find(|letter: char| letter.is_ascii_digit()).map(|at| start + at);
    match (kind, digit) {
        (0..4, Some(at)) => text.replace_range(at..=at, one_of(NUMBERS)),
        (4, _) => text.replace_range(start..end, ""),
        (5, _) => text.insert_str(start, &text[start..end].repeat(random.random_range(1..2000))),
        _ => text.insert_str(start, one_of(SCRAPS)),
    }
}

#[test]
fn damaged_studies_give_a_plan_or_an_error() {
    let setting = |name, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
    let cases: u64 = 4_000 * setting("FUZZ_TIMES", 1);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(setting("FUZZ_SEED", 7));
    let tables: [Table; 1] = [daily([("P", random_walk(1, 300)), ("x", random_walk(2, 300))])];
    let plan = |text: &str| {
        let plan = Study::from_toml(text, "study").and_then(|study| Plan::new(&study, &tables));
        plan.map(drop).map_err(|error| error.to_string())
    };
    STUDIES.iter().for_each(|text| plan(text).unwrap());
    let mut plans = 0;
    for _ in 0..cases {
        let mut text = STUDIES.choose(&mut random).unwrap().to_string();
        for _ in 0..random.random_range(1..4) {
            mutate(&mut text, &mut random);
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| plan(&text)));
        plans += u64::from(outcome.unwrap_or_else(|_| panic!("{text}")).is_ok());
    }
    assert!((cases / 50..cases * 9 / 10).contains(&plans), "{plans} studies were planned");
}
