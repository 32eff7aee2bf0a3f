//! Damaged files give a sound table or an error, never a panic or a hang.
//!
//! For a longer search, set `FUZZ_TIMES` to a multiple of the cases, and `FUZZ_SEED`.

use std::collections::HashSet;
use std::io::{Cursor, Read};

use outsample::{Decimal, ReadOptions, Repeated, Stamp, Table};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const SEEDS: [&str; 10] = [
    "a,b,Date,x\nA,S,2020Q1,1\n7,T,2020Q1,2\nA,S,2019Q4,3\nA,S,2020Q1,1\n",
    "Name,Code,2020,2021,2022\nA,a,1,2,3\nB,b,4,,6\n",
    "Price,Close,Close\nTicker,A,B\nDate,,\n2024-03-12 00:00:00-05:00,1.5,2\n2024-03-13,-1e3,null\n",
    "sep=;\n\"Datum\";\"Kurs\";\"%\"\n\"13.03.24\";\"1.234,5 €\";\"(0,5%)\"\n12.03.24;1,2M;-\n",
    "Missing is -999.\n\n,a,b\n192607, 1, -999\n192608, 2, 3\n\n Annual\n,a,b\n1927, 1, 2\n",
    "<DATE>\t<TIME>\tx\n20240313\t090000\t1\n20240313\t100000\t2\n",
    "Year,Month,Day,x\n2020,Jan,1,1\n2020,2,29,2\nTotal,,,3\n",
    "date,a,,date,b\n45363,1,,45363,2\n\"Mar 13, 2024 4:00 PM\",0.24 Dividend,,45365,3\n",
    "a b\n1871.01 1 2\n1871.1 3 4\n",
    "1710201600000,1\n2020Q3,2\n2020-W05,3\n",
];
const SCRAPS: [&str; 24] = [
    ",",
    ";",
    "\t",
    " ",
    "\"",
    "\n",
    "\r",
    "\n\n",
    ".",
    "-",
    ":",
    "/",
    "0",
    "00",
    "99",
    "é",
    "\u{feff}",
    "99999999999999999999",
    "9223372036854775807",
    "e308",
    "Q",
    "Date",
    "İ",
    "column_1",
];

fn mutate(bytes: &mut Vec<u8>, random: &mut Xoshiro256PlusPlus) {
    let start = random.random_range(0..=bytes.len());
    let end = bytes.len().min(start + random.random_range(0..12));
    let (replaced, new): (_, Vec<u8>) = match random.random_range(0..6) {
        0 => (start..end, Vec::new()),
        1 => (start..start, bytes[start..end].to_vec()),
        2 => (start..end.min(start + 1), vec![random.random()]),
        3 => (start..end, SEEDS.choose(random).unwrap().bytes().skip(start).take(40).collect()),
        4 => (start..end, SCRAPS.choose(random).unwrap().as_bytes().into()),
        _ => (start..start, SCRAPS.choose(random).unwrap().as_bytes().into()),
    };
    bytes.splice(replaced, new);
}

fn options(random: &mut Xoshiro256PlusPlus) -> ReadOptions {
    let mut sometimes = |choices: &[&str]| {
        choices.get(random.random_range(0..5 * choices.len())).map(ToString::to_string)
    };
    ReadOptions {
        date: sometimes(&["none", "column_2", "Date", ""]),
        date_format: sometimes(&["day-first", "year-first", "%Y%m%d", "%y", "%"]),
        decimal: sometimes(&[","]).map(|_| Decimal::Comma),
        header_row: sometimes(&["0", "1", "3", "99"]).map(|row| row.parse().unwrap()),
        entity: sometimes(&["a", "id", "column_1"]),
        group: sometimes(&["b"]),
        repeated: sometimes(&["last"]).map(|_| Repeated::Last),
        ..ReadOptions::default()
    }
}

fn is_sound(table: &Table) -> bool {
    let mut names = HashSet::new();
    let mut series: Vec<_> = table.entities.iter().map(|entity| entity.rows.clone()).collect();
    series.extend(series.is_empty().then_some(0..table.dates.len()));
    table.entities.is_sorted_by(|a, b| a.name < b.name)
        && series.iter().cloned().flatten().eq(0..table.dates.len())
        && series.into_iter().all(|rows| table.dates[rows].is_sorted_by(|a, b| a < b))
        && !table.dates.is_empty()
        && table.columns.iter().all(|column| {
            column.values.len() == table.dates.len()
                && !column.values.iter().any(|value| value.is_infinite())
                && names.insert(&column.name)
        })
}

fn fuzz(cases: u64, damaged: impl Fn(&mut Xoshiro256PlusPlus) -> Vec<u8>) {
    let setting = |name, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
    let cases = cases * setting("FUZZ_TIMES", 1);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(setting("FUZZ_SEED", 7));
    let mut tables = 0;
    for _ in 0..cases {
        let (bytes, options) = (damaged(&mut random), options(&mut random));
        let sound = std::panic::catch_unwind(|| {
            super::read_with(&bytes, &options).ok().map(|table| is_sound(&table))
        });
        assert!(
            matches!(sound, Ok(None | Some(true))),
            "{} with {options:?}",
            bytes.escape_ascii()
        );
        tables += u64::from(matches!(sound, Ok(Some(_))));
    }
    assert!((cases / 50..cases * 9 / 10).contains(&tables), "{tables} files were read");
}

#[test]
fn damaged_text_gives_a_sound_table_or_an_error() {
    fuzz(10_000, |random| {
        let mut bytes = SEEDS.choose(random).unwrap().as_bytes().to_vec();
        for _ in 0..random.random_range(1..6) {
            mutate(&mut bytes, random);
        }
        bytes
    });
}

/// Plain rows are read many at a time, column by column, and rows with quotes one by one.
#[test]
fn quoting_a_cell_in_every_row_changes_nothing() {
    const ODD: [&str; 15] = [
        "",
        " firm1 ",
        " ",
        "NA",
        "inf",
        "-99.99",
        "1.234",
        "0",
        "5%",
        "n/a?",
        "true",
        "2020-13-01",
        "1,2",
        "é",
        "1e3",
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(11);
    let mut tables = 0;
    for case in 0..150 {
        let (rarity, is_panel) = (random.random_range(100..6000), case % 3 > 0);
        let line_end = ["\n", "\r\n"][case % 2];
        let mut files = [0; 2].map(|_| format!("note,id,sector,Date,x,y{line_end}"));
        let mut is_short = false;
        for row in 0..1500 {
            let (entity, day) = [(0, row), (row / 30, row % 30), (row % 50, row / 50)][case % 3];
            let [x, y] =
                [2, 0].map(|digits| format!("{:.digits$}", random.random_range(-50.0..9e4)));
            let day = Stamp::from_days(18_000 + day).to_string();
            let mut cells = vec![format!("firm{entity}"), format!("s{}", entity % 3), day, x, y];
            for cell in &mut cells {
                if random.random_range(0..rarity) == 0 {
                    *cell = ODD.choose(&mut random).unwrap().to_string();
                }
            }
            // A short row and then a long one have as many cells as two whole rows.
            let was_short = std::mem::replace(&mut is_short, random.random_range(0..rarity) == 0);
            cells.resize(
                5 + usize::from(was_short && case % 4 < 2) - usize::from(is_short),
                "".into(),
            );
            for (file, note) in files.iter_mut().zip(["word", "\"word\""]) {
                *file += &format!("{note},{}{line_end}", cells.join(","));
            }
        }
        let options =
            if is_panel { super::panel("id", Some("sector")) } else { Default::default() };
        let folder = tempfile::tempdir().unwrap();
        let [plain, quoted] = files.map(|text| {
            let path = folder.path().join("data.csv");
            std::fs::write(&path, text).unwrap();
            let table = outsample_io::read_table(&path, &options);
            tables += usize::from(table.is_ok());
            format!("{:?}", table.map(|table| Table { hash: None, ..table }))
        });
        assert!(plain == quoted, "case {case}");
    }
    assert!((30..270).contains(&tables), "{tables} files were read");
}

#[test]
fn damaged_binary_files_give_a_sound_table_or_an_error() {
    const EXTREMES: [&[u8]; 5] =
        [&[0], &[0xff], &[0xff, 0xff, 0xff, 0x7f], &[0xfe, 0xff, 0xff, 0xff, 0x07], &[0; 4]];
    let parquet = ["types", "times", "int96", "delta", "tokyo_polars", "quarters", "panel"];
    let mut files = parquet.map(|name| super::sample(&format!("{name}.parquet"))).to_vec();
    files.extend(["1904.xls", "1904.xls", "1904.xlsx", "merged.ods"].map(super::sample));
    fuzz(3_000, |random| {
        let mut bytes = files.choose(random).unwrap().clone();
        for _ in 0..random.random_range(1..4) {
            // The values come first, and would be outnumbered by the descriptions.
            let end = if random.random() { bytes.len() } else { bytes.len() / 4 };
            let (start, any) = (random.random_range(0..end), [random.random()]);
            let new = if random.random() { EXTREMES.choose(random).unwrap() } else { &any[..] };
            bytes[start..].iter_mut().zip(new).for_each(|(old, new)| *old = *new);
        }
        bytes
    });
}

/// Damage to a zip file is caught by its checksums, so this damages the parts and zips them again.
#[test]
fn workbooks_with_damaged_parts_give_a_sound_table_or_an_error() {
    const NUMBERS: [&str; 8] = ["0", "-1", "9", "1048576", "4294967295", "1e308", "NaN", "XFD9"];
    let parts = |file| {
        let mut zip = zip::ZipArchive::new(Cursor::new(super::sample(file))).unwrap();
        let count = zip.len();
        let part = |index| {
            let (mut part, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
            part.read_to_end(&mut bytes).unwrap();
            (part.name().unwrap().into_owned(), bytes)
        };
        (0..count).map(part).filter(|part| !part.0.contains("theme")).collect::<Vec<_>>()
    };
    let books = ["1904.xlsx", "merged.xlsx", "merged.ods"].map(parts);
    fuzz(500, |random| {
        let mut parts = books.choose(random).unwrap().clone();
        let is_cells = |name: &str| name.ends_with("sheet1.xml") || name == "content.xml";
        let cells = parts.iter().position(|part| is_cells(&part.0)).unwrap();
        for _ in 0..random.random_range(1..4) {
            let part = if random.random() { cells } else { random.random_range(0..parts.len()) };
            let bytes = &mut parts[part].1;
            let from = random.random_range(0..=bytes.len());
            match bytes[from..].iter().position(u8::is_ascii_digit) {
                Some(at) if random.random_bool(0.8) => {
                    bytes.splice(from + at..=from + at, NUMBERS.choose(random).unwrap().bytes());
                }
                _ => mutate(bytes, random),
            }
        }
        super::zipped(&parts.iter().map(|(name, bytes)| (&**name, &**bytes)).collect::<Vec<_>>())
    });
}
