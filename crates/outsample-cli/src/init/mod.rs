//! `outsample init`: a commented starter study, which has been tried on its files.

mod pick;
mod text;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use outsample::{Discard, Error, Frequency, Plan, Progress, Result, RowDate, Stamp, Study, Table};
use outsample::{ReadOptions, count, printable};
use pick::Holds;

use crate::args::InitArgs;
use crate::sheets::{self, keys_of};
use crate::{print, tell};

/// The parameters of a starter study, which no column may be called.
const PARAMETERS: [&str; 2] = ["ahead", "back"];

/// What a starter study says about one file.
struct Data {
    path: String,
    /// Further lines of its section, which say how to read it.
    keys: Vec<String>,
    /// Its rows, in words.
    extent: String,
    frequency: Frequency,
    dated_on_first_days: bool,
    headers: Vec<String>,
    /// The chosen column.
    header: String,
    holds: Holds,
    /// The dates on which it has values; in a panel, those of the longest entity.
    dates: Vec<Stamp>,
    /// What formulas call it.
    name: String,
    /// What the feature made from it is called, if the file is joined.
    series: String,
}

pub(crate) fn init(args: &InitArgs) -> Result<()> {
    if args.out.symlink_metadata().is_ok() {
        return Err(cannot_write(&args.out, &io::ErrorKind::AlreadyExists.into()));
    }
    let (mut files, mut tables): (Vec<Data>, Vec<Table>) =
        args.files.iter().map(|file| read(file, args)).collect::<Result<_>>()?;
    name_columns(&mut files);

    let shown = args.out.display().to_string();
    let others: Vec<_> = files.split_off(1).into_iter().zip(tables.split_off(1)).collect();
    try_out(&files, &tables).map_err(|error| {
        Error::input(format!("no starter study can be tested on this file: {}", error.cause()))
            .at(&tables[0].name)
            .mend("the first file holds the target; see how it is read with `outsample inspect`")
    })?;
    let mut left_out = Vec::new();
    for (file, table) in others {
        files.push(file);
        tables.push(table);
        if let Err(error) = try_out(&files, &tables) {
            let (file, _) = files.pop().zip(tables.pop()).expect("just added");
            let reason = match file.dates.first().zip(file.dates.last()) {
                Some((from, to)) if !files[0].dates.iter().any(|it| (from..=to).contains(&it)) => {
                    "no date is shared with the target".into()
                }
                _ => format!("with it, {}", error.cause()),
            };
            tell(&printable(&format!("note: {} is left out: {reason}", file.path)));
            left_out.push((file, reason));
        }
    }

    let text = text::study(&files, &left_out, &shown);
    write_new(&args.out, &text).map_err(|fault| cannot_write(&args.out, &fault))?;
    print(text.as_bytes())?;
    tell(&format!("\nWrote {0}. Read it over, then: outsample run {0}", printable(&shown)));
    Ok(())
}

fn try_out(files: &[Data], tables: &[Table]) -> Result<()> {
    let study = Study::from_toml(&text::study(files, &[], ""), "the starter study")?;
    outsample::run(&Plan::new(&study, tables)?, tables, &mut Discard, &Progress::default())
        .map(drop)
}

/// Of a workbook's sheets, the first that holds a table.
fn read(file: &str, args: &InitArgs) -> Result<(Data, Table)> {
    let mut first_error = None;
    for sheet in sheets::chosen(file, &args.keys)? {
        let describe =
            |(keys, table)| Ok((Data::of(&table, path_from(&args.out, file), &keys)?, table));
        match sheets::read(file, &args.keys, sheet.as_deref()).and_then(describe) {
            Ok(read) => return Ok(read),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.expect("a file gives a table or an error"))
}

impl Data {
    fn of(table: &Table, path: String, options: &ReadOptions) -> Result<Self> {
        let (column, holds) = pick::column(table)?;
        let longest = table.entities.iter().map(|it| it.rows.clone()).max_by_key(|it| it.len());
        let rows = longest.unwrap_or(0..table.dates.len());
        let dates = rows.filter(|&row| !column.values[row].is_nan()).map(|row| table.dates[row]);
        let [first, last] = [table.dates.iter().min(), table.dates.iter().max()]
            .map(|date| RowDate(date.copied().unwrap_or_default(), table.dating));
        let frequency = table.frequency();
        let rows = count(table.dates.len(), &format!("{frequency} row"));
        Ok(Data {
            path,
            keys: keys_of(options).collect(),
            extent: format!("{rows}, {first} to {last}"),
            frequency,
            dated_on_first_days: table.dated_on_first_days(),
            headers: table.columns.iter().map(|it| it.name.clone()).collect(),
            header: column.name.clone(),
            holds,
            dates: dates.collect(),
            name: column.name.clone(),
            series: String::new(),
        })
    }
}

/// Gives a new name to each chosen column whose header is shared, or is no fit for a formula.
fn name_columns(files: &mut [Data]) {
    let mut taken: HashSet<String> = PARAMETERS.map(String::from).into();
    let headers = files.iter().flat_map(|file| file.headers.iter().cloned());
    let shared: HashSet<String> = headers.filter(|header| !taken.insert(header.clone())).collect();
    let mut fresh = |wish: String| {
        let mut names = (1..).map(|n| if n == 1 { wish.clone() } else { format!("{wish}_{n}") });
        names.find(|name| taken.insert(name.clone())).expect("numbers do not run out")
    };
    for file in files {
        let is_awkward = file.header.contains('`') || printable(&file.header) != file.header;
        let hides_parameter =
            PARAMETERS.iter().any(|it| file.headers.iter().any(|name| name == it));
        let stem = Path::new(&file.path).file_stem().unwrap_or_default().to_string_lossy();
        let short = pick::short_name(&file.header, &stem);
        if is_awkward || hides_parameter || shared.contains(&file.header) {
            file.name = fresh(short.clone());
        }
        let base = if outsample::spell_name(&file.name) == file.name { &file.name } else { &short };
        file.series = fresh(match file.holds {
            Holds::Prices => format!("{base}_return"),
            Holds::Returns { .. } => format!("{base}_mean"),
            Holds::Levels => format!("{base}_change"),
        });
    }
}

/// The path that leads from the study's folder to `file`, which was typed from here.
fn path_from(study: &Path, file: &str) -> String {
    let real = |path: &Path| Path::new(".").join(path.parent()?).canonicalize().ok();
    let typed = Path::new(file);
    let relative = || {
        let (from, to) = (real(study)?, real(typed)?);
        let (up, common) = from.ancestors().enumerate().find(|(_, it)| to.starts_with(it))?;
        let path = std::iter::repeat_n("..", up).collect::<PathBuf>();
        path.join(to.strip_prefix(common).ok()?).join(typed.file_name()?).to_str().map(String::from)
    };
    let is_here = study.parent().is_none_or(|folder| folder.as_os_str().is_empty());
    if is_here || typed.is_absolute() {
        return file.into();
    }
    let absolute = || Some(std::path::absolute(typed).ok()?.to_str()?.into());
    relative().or_else(absolute).unwrap_or_else(|| file.into())
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
    File::create_new(path)?.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(path)))
}

fn cannot_write(path: &Path, fault: &io::Error) -> Error {
    let error = match fault.kind() {
        io::ErrorKind::AlreadyExists => Error::input("this file exists, and is left as it is"),
        _ => Error::other(format!("cannot write the study: {fault}")),
    };
    error.at(path.display().to_string()).mend("name another file, as in --out second.toml")
}
