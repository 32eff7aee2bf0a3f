//! NIST's Statistical Reference Datasets for linear regression, against their certified values.

use outsample_kernels::Span;
use outsample_kernels::least_squares::{OlsSettings, TermState};

use super::Data;

/// The correct digits in the worst coefficient from statsmodels 0.15's `OLS(...).fit(method="qr")`,
/// at its worst over 200 row orders drawn by `numpy.random.default_rng(0).permutation`. Digits are
/// −log₁₀ of the relative error, up to the 15 that are certified. Powers are running products.
const STATSMODELS_DIGITS: [(&str, f64); 11] = [
    ("Norris", 11.70),
    ("Pontius", 11.77),
    ("NoInt1", 14.63),
    ("NoInt2", 15.00),
    ("Filip", 6.61),
    ("Longley", 10.20),
    ("Wampler1", 9.05),
    ("Wampler2", 12.16),
    ("Wampler3", 8.89),
    ("Wampler4", 7.18),
    ("Wampler5", 5.18),
];

/// A set's data, its settings and its certified coefficients.
fn read(name: &str) -> (Data, OlsSettings, Vec<f64>) {
    let path = format!("{}/../../../shared/data/nist/{name}.dat", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    let lines: Vec<Vec<&str>> =
        text.lines().map(|line| line.split_whitespace().collect()).collect();
    let is_coefficient =
        |word: &str| word.strip_prefix('B').is_some_and(|n| n.parse::<u8>().is_ok());
    let certified: Vec<_> =
        lines[30..60].iter().filter(|words| words.len() == 3 && is_coefficient(words[0])).collect();
    let intercept = certified[0][0] == "B0";
    let rows: Vec<_> = lines[60..].iter().filter(|words| !words.is_empty()).collect();
    let column = |at: usize| rows.iter().map(|row| row[at].parse().unwrap()).collect::<Vec<f64>>();
    let mut features: Vec<_> = (1..rows[0].len()).map(column).collect();
    while features.len() + usize::from(intercept) < certified.len() {
        let highest = features.last().unwrap();
        features.push(highest.iter().zip(&features[0]).map(|(power, x)| power * x).collect());
    }
    let certified = certified.iter().map(|words| words[1].parse().unwrap()).collect();
    let settings = OlsSettings { intercept, ..OlsSettings::default() };
    (Data { features, target: column(0) }, settings, certified)
}

#[test]
#[ignore = "needs ../shared"]
fn coefficients_are_within_a_digit_of_statsmodels_at_its_worst() {
    for (name, peer_digits) in STATSMODELS_DIGITS {
        let (data, settings, certified) = read(name);
        let fit = data.qr(&settings);
        assert!(fit.states.iter().all(|&state| state == TermState::Kept), "{name}");
        let sliding = [Span::Expanding, Span::Rolling(data.len())].map(|span| {
            let fits = data.slide(span, &settings, &[data.len()]);
            (0..certified.len()).map(|term| fits.estimates(term)[0]).collect()
        });
        for estimates in [fit.estimates].into_iter().chain(sliding) {
            for (estimate, certified) in estimates.iter().zip(&certified) {
                let digits = -((estimate - certified) / certified).abs().log10();
                assert!(digits >= peer_digits - 1.0, "{name}: {digits:.2} digits of {certified}");
            }
        }
    }
}
