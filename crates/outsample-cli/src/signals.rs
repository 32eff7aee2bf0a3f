//! Ctrl-C and `kill` end the process at once, but leave no unfinished results behind.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

const TICK: Duration = Duration::from_millis(20);

/// Starts to watch for signals. Where that fails they keep their usual effect, and the next run
/// clears up.
pub(crate) fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let received = Arc::new(AtomicUsize::new(0));
        let watched = Arc::clone(&received);
        if std::thread::Builder::new().spawn(move || wait(&watched)).is_ok() {
            for signal in [SIGINT, SIGTERM] {
                drop(flag::register_usize(signal, Arc::clone(&received), signal as usize));
            }
        }
        // With any handler, a file past its size limit is an error to report, not a sudden death.
        #[cfg(unix)]
        drop(flag::register(signal_hook::consts::SIGXFSZ, Arc::default()));
    });
}

fn wait(received: &AtomicUsize) {
    loop {
        match received.load(Ordering::SeqCst) as i32 {
            0 => std::thread::sleep(TICK),
            // Dying by the signal itself tells a shell to stop its loop too.
            signal => outsample_io::abandon_results(|| {
                drop(low_level::emulate_default_handler(signal));
            }),
        }
    }
}
