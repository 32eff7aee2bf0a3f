//! Times one job in-process: `outsample-timer FOLDER JOB [WINDOW]`.
//!
//! Reads the columns `in-0.f64`, `in-1.f64`, … from the folder, writes the answer beside them as
//! `out-0.f64`, …, and prints the best time in seconds. Without a window, the window expands.

mod files;
mod search;

use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use outsample::{Discard, Plan, Progress, Stamp, Study, Summary, Table};
use outsample_io::Format;
use outsample_kernels::{Span, least_squares, rolling};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Columns = Vec<Vec<f64>>;

/// As in the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// The peers are repeated by the same rule, in `harness.py`.
const LEAST_RUNS: usize = 3;
const LEAST_TIME: Duration = Duration::from_millis(800);

fn main() -> Result<()> {
    let mut arguments = env::args().skip(1);
    let (Some(folder), Some(job)) = (arguments.next().map(PathBuf::from), arguments.next()) else {
        return Err("usage: outsample-timer FOLDER JOB [WINDOW]".into());
    };
    let window = arguments.next().map(|text| text.parse()).transpose()?;
    let (best, answer) = run(&job, &folder, window)?;
    for (index, column) in answer.iter().enumerate() {
        fs::write(folder.join(format!("out-{index}.f64")), bytemuck::cast_slice(column))?;
    }
    println!("{}", best.as_secs_f64());
    Ok(())
}

fn run(job: &str, folder: &Path, window: Option<usize>) -> Result<(Duration, Columns)> {
    let columns = read_columns(folder)?;
    let x = columns.first().map_or(&[][..], Vec::as_slice);
    let span = window.map_or(Span::Expanding, Span::Rolling);
    Ok(match job {
        "ols" => {
            let features: Vec<_> = columns.iter().skip(1).map(Vec::as_slice).collect();
            let (best, fit) = time(|| least_squares::rolling_ols(x, &features, span));
            (best, (0..columns.len()).map(|term| fit.params(term).to_vec()).collect())
        }
        "moments" => {
            let window = window.ok_or("the six moments need a window")?;
            time(|| rolling::rolling_moments(x, window).into())
        }
        "features" => {
            let (plan, tables) = planned(folder, columns)?;
            time(outsample::features(&plan, &tables)?)
        }
        "rmse" | "rmse-and-coverage" => {
            let (plan, tables) = planned(folder, columns)?;
            let run = || outsample::run(&plan, &tables, &mut Discard, &Progress::default());
            let (best, summary) = time(run);
            let scores = summary?.models.pop().ok_or("the study has no model")?.scores;
            let coverage = (job != "rmse").then(|| vec![scores.coverage]);
            (best, [vec![scores.rmse]].into_iter().chain(coverage).collect())
        }
        "read" => {
            let study = outsample_io::read_study(&folder.join("study.toml"))?;
            let (best, tables) = time(|| outsample_io::read_sources(&study, folder));
            (best, tables?.remove(0).columns.into_iter().map(|column| column.values).collect())
        }
        "sweep" | "cells" => {
            let (text, (_, tables)) =
                (fs::read_to_string(folder.join("study.toml"))?, planned(folder, columns)?);
            let study = Study::from_toml(&text, "study.toml")?;
            let (best, rmse) = if job == "sweep" {
                let (best, swept) = time(|| search::sweep(&study, &tables));
                (best, swept?.rows.iter().map(|row| row.scores.rmse).collect())
            } else {
                let swept = search::sweep(&study, &tables)?;
                let (best, rmse) = time(|| search::separately(&text, &tables, &swept));
                (best, rmse?)
            };
            (best, vec![rmse])
        }
        "study" | "audit" => {
            let work = if job == "audit" { search::audit } else { study };
            let (best, summary) = time(|| work(folder));
            let scores = summary?.models.into_iter().map(|it| (it.scores.r2_oos, it.scores.rmse));
            (best, <[_; 2]>::from(scores.unzip::<_, _, Vec<_>, Vec<_>>()).into())
        }
        "process" => (files::process(folder, "summary")?, Vec::new()),
        "report" => (files::process(folder, "summary,report")?, Vec::new()),
        "write-csv" => (files::write(folder, Format::Csv)?, Vec::new()),
        "write-parquet" => (files::write(folder, Format::Parquet)?, Vec::new()),
        "write-xlsx" => (files::write(folder, Format::Xlsx)?, Vec::new()),
        "learner" => {
            let (best, summary) = time(|| study(folder));
            let model = summary?.models.remove(0);
            let in_sample = model.in_sample.ok_or("the learner has no in-sample fit")?;
            (best, vec![vec![model.scores.rmse], vec![in_sample.r2]])
        }
        _ => return Err(format!("there is no job named {job:?}").into()),
    })
}

/// Everything from reading `study.toml` and its data to the summary.
fn study(folder: &Path) -> outsample::Result<Summary> {
    let study = outsample_io::read_study(&folder.join("study.toml"))?;
    let tables = outsample_io::read_sources(&study, folder)?;
    outsample::run(&Plan::new(&study, &tables)?, &tables, &mut Discard, &Progress::default())
}

/// `study.toml`, checked against a table of the columns: `y`, and then `x0`, `x1`, …, a row a day.
fn planned(folder: &Path, columns: Columns) -> Result<(Plan, [Table; 1])> {
    let dates = (0..columns[0].len() as i64).map(Stamp::from_days).collect();
    let features = (0..columns.len()).map(|at| format!("x{at}"));
    let names: Vec<String> = ["y".into()].into_iter().chain(features).collect();
    let tables = [Table::new("columns", dates, names.iter().map(String::as_str).zip(columns))];
    Ok((Plan::new(&outsample_io::read_study(&folder.join("study.toml"))?, &tables)?, tables))
}

fn read_columns(folder: &Path) -> Result<Columns> {
    let paths = (0..).map(|index| folder.join(format!("in-{index}.f64")));
    (paths.take_while(|path| path.exists()))
        .map(|path| {
            Ok(fs::read(path)?.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect())
        })
        .collect()
}

/// The best time of several runs, and the last one's result. Allocation counts; freeing does not.
fn time<T>(mut work: impl FnMut() -> T) -> (Duration, T) {
    let (started, mut best, mut runs) = (Instant::now(), Duration::MAX, 0);
    loop {
        let start = Instant::now();
        let result = black_box(work());
        best = best.min(start.elapsed());
        runs += 1;
        if runs >= LEAST_RUNS && started.elapsed() >= LEAST_TIME {
            return (best, result);
        }
    }
}
