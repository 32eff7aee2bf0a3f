//! Damaged files give a sound table or an error, never a panic or a hang.

use std::collections::HashSet;

use outsample::{Decimal, ReadOptions, Table};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const SEEDS: [&str; 8] = [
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
        ..ReadOptions::default()
    }
}

fn is_sound(table: &Table) -> bool {
    let mut names = HashSet::new();
    !table.dates.is_empty()
        && table.dates.is_sorted_by(|a, b| a < b)
        && table.columns.iter().all(|column| {
            column.values.len() == table.dates.len()
                && !column.values.iter().any(|value| value.is_infinite())
                && names.insert(&column.name)
        })
}

#[test]
fn damaged_files_give_a_sound_table_or_an_error() {
    const CASES: usize = 20_000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    let mut tables = 0;
    for _ in 0..CASES {
        let mut bytes = SEEDS.choose(&mut random).unwrap().as_bytes().to_vec();
        for _ in 0..random.random_range(1..6) {
            mutate(&mut bytes, &mut random);
        }
        let options = options(&mut random);
        let sound = std::panic::catch_unwind(|| {
            super::read_with(&bytes, &options).ok().map(|table| is_sound(&table))
        });
        let text = String::from_utf8_lossy(&bytes);
        assert!(matches!(sound, Ok(None | Some(true))), "{text:?} with {options:?}");
        tables += usize::from(matches!(sound, Ok(Some(_))));
    }
    assert!((CASES / 10..CASES * 9 / 10).contains(&tables), "{tables} files were read");
}
