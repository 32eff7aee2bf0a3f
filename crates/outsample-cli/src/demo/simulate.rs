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

/// Fifty years of monthly returns, three signals and an interest rate. A high `value` raises the
/// next month's return, `stress` lowers it only when high, and `mood` says nothing.
pub(super) fn market() -> String {
    let january_1975 = Stamp::from_days(1856);
    let mut normal = normals(2);
    let (mut signals, mut rate) = ([0.0_f64; 3], 0.04_f64);
    let mut text = String::from("date,market,value,stress,mood,bill_rate\n");
    for month in 0..600 {
        let [value, stress, _] = signals;
        let gain = 0.018 + 0.008 * value - 0.03 * (stress - 0.5).max(0.0) + 0.04 * normal();
        for (signal, memory) in signals.iter_mut().zip([0.95_f64, 0.7, 0.9]) {
            *signal = memory * *signal + (1.0 - memory * memory).sqrt() * normal();
        }
        rate = (0.0008 + 0.98 * rate + 0.003 * normal()).max(0.0);
        let (date, [value, stress, mood]) =
            (Frequency::Months(1).after(january_1975, month), signals);
        writeln!(text, "{date},{gain:.5},{value:.3},{stress:.3},{mood:.3},{:.2}", 100.0 * rate)
            .expect("writing to memory");
    }
    text
}

/// Fifteen years of quarterly revenue for 40 companies, and a year and a half for one more. Each sector
/// has its own growth, seasons and noise.
pub(super) fn revenue() -> String {
    const QUARTERS: usize = 60;
    let sectors = [
        ("Energy", 0.005, [0.02, -0.02, 0.0, 0.0], 0.06),
        ("Retail", 0.01, [-0.1, -0.05, -0.05, 0.2], 0.02),
        ("Software", 0.035, [-0.02, 0.0, -0.01, 0.03], 0.015),
        ("Utilities", 0.005, [0.1, -0.1, 0.05, -0.05], 0.01),
    ];
    let march_2010 = Stamp::from_days(14_699);
    let mut normal = normals(3);
    let mut text = String::from("date,company,sector,revenue\n");
    for company in 0..41 {
        let (sector, growth, seasons, noise) = sectors[company % sectors.len()];
        let (mut size, growth) = (6.0 + normal(), growth + 0.005 * normal());
        for quarter in if company < 40 { 0 } else { QUARTERS - 6 }..QUARTERS {
            size += growth + noise * normal();
            let date = Frequency::Months(3).after(march_2010, quarter);
            let revenue = (size + seasons[quarter % 4] + 0.01 * normal()).exp();
            writeln!(text, "{date},SIM{:02},{sector},{revenue:.1}", company + 1)
                .expect("writing to memory");
        }
    }
    text
}
