//! The command line, as typed.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use outsample::{Output, Plan};
use outsample_io::{Format, Wanted};

use crate::keys::KeyFlags;

/// Could these inputs have forecast this series, using only what was known at the time?
#[derive(Parser)]
#[command(
    name = "outsample",
    bin_name = "outsample",
    version,
    after_help = "New here? Try: outsample demo"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Backtest a study, score it, and forecast from the latest row
    #[command(after_help = RUN_EXAMPLES)]
    Run(RunArgs),
    /// Run a study, then test it against luck and fragile timing, and give a verdict
    #[command(after_help = AUDIT_EXAMPLES)]
    Audit {
        #[command(flatten)]
        args: RunArgs,
        /// How many histories or resamples to draw [default: 999, or 99 with a forest or network]
        #[arg(long, value_name = "N")]
        placebos: Option<usize>,
    },
    /// Run a study over many parameter values, and show what the search was worth
    #[command(after_help = SWEEP_EXAMPLES)]
    Sweep {
        #[command(flatten)]
        args: RunArgs,
        /// Test the whole search against this many draws of chance, such as 999
        #[arg(long, value_name = "N")]
        placebos: Option<usize>,
    },
    /// Show how a file is read, or print it as clean CSV
    #[command(after_help = INSPECT_EXAMPLES)]
    Inspect(InspectArgs),
    /// Write a commented starter study for some files
    #[command(after_help = INIT_EXAMPLES)]
    Init(InitArgs),
    /// Write simulated data and commented studies, and run one
    Demo(DemoArgs),
    /// Print a script that makes a shell complete commands and flags
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print a JSON Schema of the study file, so that an editor can complete and check its keys
    #[command(after_help = SCHEMA_EXAMPLES)]
    Schema,
}

const RUN_EXAMPLES: &str = "\
Examples:
  outsample run study.toml --open
  outsample run study.toml --set back=26 --set backtest.window=100
  outsample run study.toml --format xlsx --out results/first
  outsample run --data prices.csv --target 'future_return(Close, 5)' --feature 'returns(Close, 20)'";

const AUDIT_EXAMPLES: &str = "\
Examples:
  outsample audit study.toml
  outsample audit study.toml --placebos 9999";

const SWEEP_EXAMPLES: &str = "\
Examples:
  outsample sweep study.toml
  outsample sweep study.toml --placebos 999
  outsample sweep study.toml --set 'sweep.values.back=[5, 20, 60]'";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(outsample completions bash)
  outsample completions zsh > ~/.zfunc/_outsample
  outsample completions fish > ~/.config/fish/completions/outsample.fish";

const SCHEMA_EXAMPLES: &str = "\
Example:
  outsample schema > study.schema.json
Then start a study with the line: #:schema study.schema.json";

const INIT_EXAMPLES: &str = "\
Examples:
  outsample init prices.csv
  outsample init prices.csv rates.csv --out timing.toml";

const INSPECT_EXAMPLES: &str = "\
Examples:
  outsample inspect prices.csv
  outsample inspect prices.csv --date-format day-first --decimal ,
  outsample inspect book.xlsx --sheet Monthly --csv > clean.csv";

#[derive(Args)]
pub(crate) struct InitArgs {
    /// The file that holds what to forecast, then any to forecast it from
    #[arg(required = true, value_name = "FILE")]
    pub(crate) files: Vec<String>,
    /// The study to write, which must not exist yet
    #[arg(long, value_name = "STUDY", default_value = "study.toml")]
    pub(crate) out: PathBuf,
    #[command(flatten)]
    pub(crate) keys: KeyFlags<true>,
}

#[derive(Args)]
pub(crate) struct InspectArgs {
    /// A file of delimited text, a workbook or a Parquet file
    pub(crate) file: String,
    /// Print the table as clean CSV: date first, ISO dates, oldest first
    #[arg(long, conflicts_with = "json")]
    pub(crate) csv: bool,
    /// Print the description as JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) keys: KeyFlags<true>,
}

#[derive(Args, Default)]
pub(crate) struct RunArgs {
    /// The study file; without one, the flags below describe a single model
    #[arg(required_unless_present = "path")]
    pub(crate) study: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) shared: SharedArgs,
    #[command(flatten)]
    pub(crate) keys: KeyFlags,
}

#[derive(Args)]
pub(crate) struct DemoArgs {
    /// Where to write them
    #[arg(default_value = "outsample-demo")]
    pub(crate) dir: PathBuf,
    #[command(flatten)]
    pub(crate) shared: SharedArgs,
}

#[derive(Args, Default)]
pub(crate) struct SharedArgs {
    /// The folder for the results [default: results/<study name>]
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    /// Which results to write, separated by commas [default: all]
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    write: Vec<Written>,
    /// How to store the tables: a file for each, or one workbook
    #[arg(long, default_value = "csv", value_parser = format())]
    format: Format,
    /// Open the report in a browser
    #[arg(long)]
    pub(crate) open: bool,
    /// Print the summary as JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Set a parameter, or a dotted key such as backtest.window
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub(crate) set: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Written {
    Summary,
    Forecasts,
    Coefficients,
    Entities,
    Report,
    None,
}

impl SharedArgs {
    pub(crate) fn writes(&self, what: Written) -> bool {
        self.write.is_empty() || self.write.contains(&what)
    }

    pub(crate) fn wanted(&self, plan: &Plan) -> Wanted {
        let wanted = |output: &Output| match output {
            _ if !output.applies_to(plan) => false,
            Output::Forecasts | Output::Fitted | Output::Strategies | Output::FittedStrategies => {
                self.writes(Written::Forecasts)
            }
            Output::Coefficients | Output::Fits | Output::Regressions => {
                self.writes(Written::Coefficients)
            }
            Output::Entities => self.writes(Written::Entities),
        };
        let outputs = Output::ALL.into_iter().filter(wanted).collect();
        let report = self.open || self.writes(Written::Report);
        Wanted { summary: self.writes(Written::Summary), report, outputs, format: self.format }
    }
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["csv", "parquet", "xlsx"]).map(|name| match name.as_str() {
        "parquet" => Format::Parquet,
        "xlsx" => Format::Xlsx,
        _ => Format::Csv,
    })
}

fn assignment(typed: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        typed.split_once('=').ok_or("write NAME=VALUE, as in backtest.window=100")?;
    Ok((name.into(), value.into()))
}
