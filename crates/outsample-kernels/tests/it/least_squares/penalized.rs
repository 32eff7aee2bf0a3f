//! Penalised fits meet the conditions for a minimum, checked on each window's own rows.

use outsample_kernels::Span;
use outsample_kernels::least_squares::{
    Detail, Fits, OlsSettings, Pairs, Penalty, SlidingPenalized, TermState, Workspace,
};

use super::{Data, close, every};

fn penalties() -> Vec<Penalty> {
    let mut all = vec![];
    for alpha in [0.0, 1e-7, 0.01, 0.2, 5.0] {
        all.push(Penalty::Ridge { alpha });
        all.push(Penalty::ScaleFree { alpha, l1_ratio: 0.7 });
        all.extend([0.5, 1.0].map(|l1_ratio| Penalty::ElasticNet { alpha, l1_ratio }));
    }
    all
}

fn slide(data: &Data, span: Span, penalty: Penalty, ends: &[usize]) -> Fits {
    let pairs = Pairs { features: &data.slices(), target: &data.target };
    let (sliding, mut fits) = (SlidingPenalized::new(pairs, span, penalty), Fits::default());
    sliding.fit(ends, Detail::Full, &mut Workspace::default(), &mut fits);
    fits
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// The mean, the standard deviation, and the values less the mean.
fn centred(values: &[f64]) -> (f64, f64, Vec<f64>) {
    let centre = mean(values.iter().map(|value| value - values[0]));
    let rest: Vec<f64> = values.iter().map(|value| value - values[0] - centre).collect();
    (values[0] + centre, mean(rest.iter().map(|value| value * value)).sqrt(), rest)
}

#[track_caller]
fn assert_minimum(window: &Data, penalty: Penalty, fits: &Fits, index: usize) {
    let place = format!("{penalty:?}, fit {index} of {} pairs", window.len());
    let (mut intercept, spread, mut residuals) = centred(&window.target);
    let (l1, l2) = match penalty {
        Penalty::Ridge { alpha } => (0.0, alpha / window.len() as f64),
        Penalty::ElasticNet { alpha, l1_ratio } => (alpha * l1_ratio, alpha * (1.0 - l1_ratio)),
        Penalty::ScaleFree { alpha, l1_ratio } => {
            (alpha * l1_ratio * spread, alpha * (1.0 - l1_ratio))
        }
    };
    let (mut size, mut level, mut varying) = (spread, intercept.abs(), vec![]);
    for (term, feature) in (1..).zip(&window.features) {
        let (centre, deviation, values) = centred(feature);
        let (estimate, state) = (fits.estimates(term)[index], fits.states(term)[index]);
        assert_eq!(estimate.is_nan(), deviation == 0.0, "{place}");
        assert_eq!(state == TermState::Collinear, deviation == 0.0, "{place}");
        assert_eq!(state == TermState::Deselected, estimate == 0.0, "{place}");
        if deviation > 0.0 {
            residuals.iter_mut().zip(&values).for_each(|(rest, value)| *rest -= estimate * value);
            intercept -= estimate * centre;
            level += (estimate * centre).abs();
            size += (estimate * deviation).abs();
            varying.push((estimate * deviation, deviation, values));
        }
    }
    for (slope, deviation, values) in varying {
        let pull = mean(values.iter().zip(&residuals).map(|(x, r)| x * r)) / deviation - l2 * slope;
        let excess = if slope == 0.0 { pull.abs() - l1 } else { (pull - l1.copysign(slope)).abs() };
        assert!(excess <= 1e-11 * size, "{excess} of {size}, {place}");
    }
    assert!(close(fits.estimates(0)[index], intercept, 1e-11, level + size), "{place}");
    let r2 = 1.0 - mean(residuals.iter().map(|rest| rest * rest)) / (spread * spread);
    assert!(close(fits.r2()[index], r2, 1e-8, 1.0), "{} for {r2}, {place}", fits.r2()[index]);
}

/// Ten features: with twins, near twins, a sum, a dummy and a high level.
fn awkward(rows: usize) -> Data {
    let mut data = Data::normal(41, rows, 10);
    for row in 0..rows {
        let x = &mut data.features;
        x[1][row] = x[0][row];
        x[3][row] = x[2][row] + 1e-3 * x[3][row];
        x[5][row] = x[4][row] + 1e-7 * x[5][row];
        x[7][row] = x[0][row] - 3.0 * x[6][row];
        x[8][row] = f64::from(row % 50 > 40);
        x[9][row] += 1e9;
    }
    data
}

fn prices(rows: usize) -> Data {
    let mut data = Data::normal(42, rows + 6, 0);
    (1..rows + 6).for_each(|row| data.target[row] += data.target[row - 1]);
    let from = |first: usize| data.target[first..first + rows].iter().map(|x| 4e3 + x).collect();
    Data { features: (0..5).map(from).collect(), target: from(5) }
}

#[test]
fn every_window_is_a_minimum() {
    let mut flat = Data::normal(43, 90, 1);
    flat.target[20..70].fill(0.1);
    let sets = [Data::normal(40, 90, 25), awkward(90), prices(90), flat, Data::normal(44, 90, 0)];
    for data in sets {
        for span in [2, 3, 7, 8, 30].map(Span::Rolling).into_iter().chain([Span::Expanding]) {
            for penalty in penalties() {
                let fits = slide(&data, span, penalty, &every(1..=90));
                for end in 1..=90 {
                    assert_minimum(&data.rows(span.start(end)..end), penalty, &fits, end - 1);
                }
            }
        }
    }
}

#[test]
fn ordinary_windows_need_no_qr() {
    let mut twins = Data::normal(45, 300, 6);
    twins.features[3] = twins.features[0].iter().map(|value| 3.0 * value).collect();
    twins.features[4][..200].fill(0.0);
    let lasso = Penalty::ElasticNet { alpha: 0.02, l1_ratio: 1.0 };
    for data in [&twins, &prices(300), &Data::normal(46, 300, 60)] {
        for penalty in [Penalty::Ridge { alpha: 1.0 }, lasso] {
            let fits = slide(data, Span::Rolling(30), penalty, &every(30..=300));
            assert!(fits.refitted_by_qr() <= 2, "{penalty:?}: {}", fits.refitted_by_qr());
        }
    }
    let fits = slide(&twins, Span::Rolling(30), lasso, &every(30..=300));
    assert!(fits.estimates(4).iter().all(|&later_twin| later_twin == 0.0));
}

#[test]
fn no_penalty_is_least_squares_and_twins_share_a_slope() {
    let mut data = Data::normal(47, 60, 3);
    let plain = data.qr(&OlsSettings::default()).estimates;
    data.features.push(data.features[0].clone());
    let expected = [plain[0], plain[1] / 2.0, plain[2], plain[3], plain[1] / 2.0];
    for penalty in penalties().into_iter().take(4) {
        let fits = slide(&data, Span::Expanding, penalty, &[60]);
        for (term, expected) in expected.into_iter().enumerate() {
            assert!(close(fits.estimates(term)[0], expected, 1e-7, 0.1), "{penalty:?}");
        }
    }
}

#[test]
fn units_do_not_matter_to_a_scale_free_penalty() {
    let (data, penalty) = (prices(60), Penalty::ScaleFree { alpha: 0.05, l1_ratio: 0.5 });
    let plain = slide(&data, Span::Expanding, penalty, &[60]);
    for unit in [1e-200, 1e-9, 1e9, 1e200] {
        let mut scaled = data.clone();
        scaled.columns().flatten().for_each(|value| *value *= unit);
        let fits = slide(&scaled, Span::Expanding, penalty, &[60]);
        for term in 1..=5 {
            assert!(close(fits.estimates(term)[0], plain.estimates(term)[0], 1e-9, 1.0), "{unit}");
        }
    }
}

#[test]
fn later_rows_and_other_windows_change_nothing() {
    let data = awkward(100);
    for span in [Span::Rolling(5), Span::Rolling(20), Span::Expanding] {
        for penalty in penalties() {
            let all = slide(&data, span, penalty, &every(0..=100));
            for end in [7, 41, 48, 75] {
                let mut replaced = data.clone();
                replaced.columns().for_each(|column| column[end..].fill(f64::MAX));
                for other in [data.rows(0..end), replaced] {
                    let one = slide(&other, span, penalty, &[end]);
                    for term in 0..=10 {
                        let (found, expected) = (one.estimates(term)[0], all.estimates(term)[end]);
                        assert_eq!(found.to_bits(), expected.to_bits(), "{penalty:?}, {span:?}");
                    }
                }
            }
        }
    }
}
