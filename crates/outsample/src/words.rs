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
