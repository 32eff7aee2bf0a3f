//! Numbers in sentences.

/// `12345` as `12,345`.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 row`, `2 rows`, `3 entities`.
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ty")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ties", grouped(number)),
        (_, None) => format!("{} {noun}s", grouped(number)),
    }
}

/// An R² out of sample, as the words before the benchmark's name.
pub(crate) fn error_gap(r2_oos: f64) -> String {
    let (gap, way) = (100.0 * r2_oos.abs(), if r2_oos > 0.0 { "less" } else { "more" });
    match gap {
        _ if gap.is_nan() || gap == 0.0 => "the same squared error as".into(),
        _ => format!("{gap:.*}% {way} squared error than", if gap < 1.0 { 2 } else { 1 }),
    }
}
