//! `outsample demo`: simulated data, commented studies, and a first run.

mod simulate;

use std::fs;
use std::path::Path;

use outsample::{Error, Result, printable};

use crate::args::{DemoArgs, RunArgs};
use crate::{run, tell};

/// The first is the one that is run.
const STUDIES: [(&str, &str); 5] = [
    ("momentum.toml", include_str!("momentum.toml")),
    ("moments.toml", include_str!("moments.toml")),
    ("timing.toml", include_str!("timing.toml")),
    ("revenue.toml", include_str!("revenue.toml")),
    ("search.toml", include_str!("search.toml")),
];

pub(crate) fn demo(DemoArgs { dir, mut shared }: DemoArgs) -> Result<()> {
    let data = [
        ("simulated_prices.csv", simulate::prices()),
        ("simulated_market.csv", simulate::market()),
        ("simulated_revenue.csv", simulate::revenue()),
    ];
    let files = STUDIES.into_iter().chain(data.iter().map(|(name, text)| (*name, text.as_str())));
    for (name, text) in files {
        write_new(&dir, name, text)?;
    }
    let shown = |name: &str| printable(&dir.join(name).display().to_string()).into_owned();
    tell(&format!(
        "The data is simulated, with a planted signal. Running {}\n",
        shown(STUDIES[0].0)
    ));
    shared.out.get_or_insert_with(|| dir.join("results").join("momentum"));
    run::run(
        &RunArgs { study: Some(dir.join(STUDIES[0].0)), shared, ..RunArgs::default() },
        run::Task::Run,
    )?;
    tell("\nNext, read and run the other studies:");
    for (name, _) in &STUDIES[1..] {
        let command = match *name {
            "moments.toml" => "audit",
            "search.toml" => "sweep",
            _ => "run",
        };
        tell(&format!("  outsample {command} {}", shown(name)));
    }
    Ok(())
}

/// A file that is already there may hold the user's edits, and stays.
fn write_new(dir: &Path, name: &str, text: &str) -> Result<()> {
    let path = dir.join(name);
    match fs::read(&path) {
        Ok(existing) if existing == text.as_bytes() => {}
        Ok(_) => tell(&printable(&format!("note: kept your own version of {}", path.display()))),
        Err(_) => {
            fs::create_dir_all(dir).and_then(|()| fs::write(&path, text)).map_err(|fault| {
                Error::other(format!("cannot write the demo: {fault}"))
                    .at(path.display().to_string())
                    .mend("name another folder: outsample demo DIR")
            })?
        }
    }
    Ok(())
}
