//! The demo's data. All of it is simulated, from fixed seeds.

use std::fmt::Write;

use outsample::{Frequency, Stamp};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;

fn normals(seed: u64) -> impl FnMut() -> f64 {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    move || StandardNormal.sample(&mut random)
}

/// Ten years of two daily prices. `TREND` drifts the way that it went over the last 20 days;
/// `WALK` is a random walk with clustered volatility, which nothing can forecast.
pub(super) fn prices() -> String {
    const MEMORY: usize = 20;
    let monday = Stamp::from_days(16_440);
    let mut normal = normals(1);
    let (mut trend, mut walk, mut variance) = (vec![100.0_f64], 100.0_f64, 1e-4_f64);
    let mut text = String::from("date,TREND,WALK\n");
    for day in 0..2600 {
        let date = Frequency::TradingDays.after(monday, day);
        writeln!(text, "{date},{:.2},{walk:.2}", trend[day]).expect("writing to memory");
        let momentum = (trend[day] / trend[day.saturating_sub(MEMORY)]).ln();
        trend.push(trend[day] * (0.0001 + 0.025 * momentum + 0.008 * normal()).exp());
        let shock = variance.sqrt() * normal();
        walk *= shock.exp();
        variance = 3e-6 + 0.09 * shock * shock + 0.88 * variance;
    }
    text
}
