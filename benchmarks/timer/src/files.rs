//! The jobs that run `study.toml`, and leave their answers as result files in `out`.

use std::env;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use outsample::{EntityResult, Output, Plan, Progress, Sink};
use outsample_io::{Format, ResultFolder, Wanted};

use crate::{Result, time};

/// The command itself, which was built beside this program, from start to exit.
pub(crate) fn process(folder: &Path, write: &str) -> Result<Duration> {
    let mut command = Command::new(env::current_exe()?.with_file_name("outsample"));
    command.args(["run", "study.toml", "--write", write, "--out", "out"]).current_dir(folder);
    let (best, output) = time(|| command.output());
    let output = output?;
    if output.status.success() { Ok(best) } else { Err(String::from_utf8(output.stderr)?.into()) }
}

/// Writing the forecasts, with the time that it took to compute them left out.
pub(crate) fn write(folder: &Path, format: Format) -> Result<Duration> {
    let study = outsample_io::read_study(&folder.join("study.toml"))?;
    let tables = outsample_io::read_sources(&study, folder)?;
    let plan = Plan::new(&study, &tables)?;
    let mut best = Duration::MAX;
    let (_, last) = time(|| -> Result<()> {
        let wanted = Wanted { format, outputs: vec![Output::Forecasts], ..Wanted::default() };
        let files = ResultFolder::new(&folder.join("out"), wanted, &[])?;
        let mut sink = Timed { files, spent: Duration::ZERO };
        let summary = outsample::run(&plan, &tables, &mut sink, &Progress::default())?;
        let start = Instant::now();
        sink.files.finish(&summary)?;
        best = best.min(sink.spent + start.elapsed());
        Ok(())
    });
    last.map(|()| best)
}

struct Timed {
    files: ResultFolder,
    spent: Duration,
}

impl Sink for Timed {
    fn wants(&self, output: Output) -> bool {
        self.files.wants(output)
    }

    fn receive(&mut self, plan: &Plan, entities: &[EntityResult]) -> outsample::Result<()> {
        let start = Instant::now();
        let received = self.files.receive(plan, entities);
        self.spent += start.elapsed();
        received
    }
}
