//! A window's result depends, to the bit, on its own pairs and its position alone.

use outsample_kernels::Span;
use outsample_kernels::least_squares::{
    Detail, Fits, OlsSettings, Pairs, SlidingOls, Workspace, rolling_ols,
};

use super::{Data, all_settings, every};

const SPANS: [Span; 4] = [Span::Rolling(6), Span::Rolling(37), Span::Rolling(270), Span::Expanding];
const FEATURES: usize = 4;

/// Data with easy windows, and windows that a constant feature leaves to QR.
fn mixed(rows: usize) -> Data {
    let mut data = Data::normal(30, rows, FEATURES);
    data.features[2][..300].fill(2.0);
    data
}

/// One fit's estimates, and then whatever else was computed.
fn bits(fits: &Fits, settings: &OlsSettings, index: usize) -> Vec<u64> {
    let terms = 0..FEATURES + usize::from(settings.intercept);
    let per_term = [Fits::estimates, Fits::std_errors, Fits::t_scores].into_iter();
    let columns = per_term.flat_map(|of| terms.clone().map(move |term| of(fits, term)));
    let columns = columns.chain([fits.r2(), fits.residual_variance(), fits.aic(), fits.bic()]);
    columns.filter_map(|column| column.get(index)).map(|value| value.to_bits()).collect()
}

#[test]
fn calls_detail_and_a_used_workspace_change_nothing() {
    let data = mixed(640);
    let pairs = Pairs { features: &data.slices(), target: &data.target };
    let (mut workspace, mut fits) = (Workspace::default(), Fits::default());
    let calls = [
        (every((3..640).step_by(13)), Detail::Full),
        (vec![599], Detail::Errors),
        (vec![290, 290, 291, 293, 293, 640], Detail::Full),
        (every(285..330), Detail::Estimates),
    ];
    for settings in all_settings() {
        for span in SPANS {
            let all = data.slide(span, &settings, &every(0..=640));
            let sliding = SlidingOls::new(pairs, span, &settings);
            for (ends, detail) in &calls {
                sliding.fit(ends, *detail, &mut workspace, &mut fits);
                for (index, &end) in ends.iter().enumerate() {
                    let some = bits(&fits, &settings, index);
                    assert_eq!(some.len() > 3 * FEATURES, *detail > Detail::Estimates);
                    assert!(some.len() >= FEATURES);
                    assert_eq!(some, bits(&all, &settings, end)[..some.len()], "{span:?} to {end}");
                }
            }
        }
    }
}

#[test]
fn later_rows_change_nothing() {
    let data = mixed(640);
    for settings in all_settings() {
        for span in SPANS {
            for cut in [9, 255, 256, 305, 512, 531, 543] {
                let ends = every(cut - 9..=cut);
                let whole = data.slide(span, &settings, &ends);
                let mut replaced = data.clone();
                for (column, value) in replaced.columns().zip([1e6, f64::MAX, 0.0, f64::MIN, 1e6]) {
                    column[cut..].fill(value);
                }
                for other in [data.rows(0..cut), replaced] {
                    let other = other.slide(span, &settings, &ends);
                    for index in 0..ends.len() {
                        let found = bits(&other, &settings, index);
                        assert_eq!(found, bits(&whole, &settings, index), "{span:?} cut at {cut}");
                    }
                }
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let data = mixed(70_000);
    for span in SPANS {
        let [one, many] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let fits = pool.install(|| rolling_ols(&data.target, &data.slices(), span));
            fits.t_scores(1).iter().map(|t| t.to_bits()).collect::<Vec<_>>()
        });
        assert!(one == many, "{span:?}");
    }
}
