//! The commands that take a study.

use std::path::{Path, PathBuf};

use outsample::{Error, Plan, Result, Study, Sweep, printable};
use outsample_io::{REPORT, ResultFolder, read_sources, read_study, summary_json};
use outsample_report::{Recorder, Report};

use crate::args::RunArgs;
use crate::{print, progress, tell, terminal};

/// What to do with a study.
#[derive(Clone, Copy)]
pub(crate) enum Task {
    Run,
    Audit { placebos: Option<usize> },
    Sweep { placebos: Option<usize> },
}

pub(crate) fn run(args: &RunArgs, task: Task) -> Result<()> {
    let (study, folder) = load(args)?;
    let tables = read_sources(&study, folder)?;
    let sweep =
        matches!(task, Task::Sweep { .. }).then(|| Sweep::new(&study, &tables)).transpose()?;
    let plan = match &sweep {
        Some(sweep) => check_not_swept(args, sweep).map(|()| sweep.plan().clone())?,
        None => Plan::new(&study, &tables)?,
    };

    let mut inputs: Vec<PathBuf> =
        study.sources()?.iter().map(|it| folder.join(&it.path)).collect();
    inputs.extend(args.study.clone());
    let named_after = args.study.as_ref().unwrap_or(&inputs[0]);
    let out =
        args.shared.out.clone().unwrap_or_else(|| Path::new("results").join(name(named_after)));
    let wanted = args.shared.wanted(&plan);
    let recorder = wanted.report.then(|| Recorder::new(&plan));
    let mut sink = (ResultFolder::new(&out, wanted, &inputs)?, recorder);
    let summary = match task {
        Task::Run => progress::with_bar("Backtesting", |progress| {
            outsample::run(&plan, &tables, &mut sink, progress)
        }),
        Task::Audit { placebos } => progress::with_bar("Auditing", |progress| {
            outsample::audit(&plan, &tables, placebos, &mut sink, progress)
        }),
        Task::Sweep { placebos } => progress::with_bar("Sweeping", |progress| {
            let sweep = sweep.as_ref().expect("planned above");
            outsample::sweep(sweep, &tables, placebos, &mut sink, progress)
        }),
    }?;
    let (mut files, recorder) = sink;
    if let Some(recorder) = recorder {
        files.add_file(REPORT, Report::new(&summary, &recorder).html().as_bytes())?;
    }
    let written = files.finish(&summary)?;

    summary.data_notes.iter().for_each(|note| tell(&format!("note: {}", printable(note))));
    let text = if args.shared.json { summary_json(&summary) } else { terminal::summary(&summary) };
    print(text.as_bytes())?;
    if !written.is_empty() {
        tell(&printable(&format!("Wrote {} in {}", written.join(", "), out.display())));
    }
    if args.shared.open {
        open_report(&out.join(REPORT));
    }
    Ok(())
}

/// The results are safe by now, so a machine without a browser is no failure.
fn open_report(path: &Path) {
    if let Err(fault) = std::path::absolute(path).and_then(open::that_detached) {
        let path = path.display();
        tell(&printable(&format!("note: no browser started ({fault}); open {path} yourself")));
    }
}

/// The study with the flags applied, and the folder that its paths are relative to.
fn load(args: &RunArgs) -> Result<(Study, &Path)> {
    let here = Path::new("");
    let (mut study, folder) = match &args.study {
        Some(path) if is_data_file(path) => {
            return Err(Error::study("this is a data file, not a study")
                .at(path.display().to_string())
                .mend("name it with --data, and add --target and --feature"));
        }
        // A path on the command line is relative to where that was typed.
        Some(path) if args.keys.data().is_none() => {
            (read_study(path)?, path.parent().unwrap_or(here))
        }
        Some(path) => (read_study(path)?, here),
        None => (Study::default(), here),
    };
    args.keys.apply(&mut study)?;
    args.shared.set.iter().try_for_each(|(name, value)| study.set(name, value))?;
    Ok((study, folder))
}

/// A sweep would silently overrule such a value.
fn check_not_swept(args: &RunArgs, sweep: &Sweep) -> Result<()> {
    let mut given = args.shared.set.iter().map(|(name, _)| name.trim()).chain(args.keys.names());
    match given.find(|given| sweep.names().any(|name| name == *given)) {
        None => Ok(()),
        Some(name) => Err(Error::study(format!("a flag sets `{name}`, which the sweep varies"))
            .mend(format!("to sweep one value alone, write --set sweep.values.{name}=VALUE"))),
    }
}

fn is_data_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    ["csv", "tsv", "xlsx", "xlsm", "xls", "ods", "parquet"].iter().any(|data| extension == *data)
}

/// The stem of the file's name or, where that is a pattern, of its folder's.
fn name(path: &Path) -> &Path {
    let mut stems = path.ancestors().filter_map(Path::file_stem);
    let plain = stems.find(|stem| !stem.to_string_lossy().contains(['*', '?']));
    Path::new(plain.unwrap_or("study".as_ref()))
}
