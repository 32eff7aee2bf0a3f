//! A progress bar that appears only once work has gone on for a while.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use outsample::Progress;

const QUIET: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);
const STEPS: u64 = 10_000;

/// Does `work` while its progress is drawn on stderr, if that is a terminal.
pub(crate) fn with_bar<T>(label: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    let (working, finished) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let goes_on = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !goes_on(QUIET) {
                return;
            }
            let style = ProgressStyle::with_template("{msg} {bar:30} {percent:>3}%, {eta} left");
            let bar = ProgressBar::new(STEPS).with_style(style.expect("a valid template"));
            bar.set_message(label);
            while goes_on(TICK) {
                bar.set_position((progress.fraction() * STEPS as f64) as u64);
            }
            bar.finish_and_clear();
        });
        // Dropped when the work ends, however it ends, which wakes the drawing thread.
        let _working = working;
        work(progress)
    })
}
