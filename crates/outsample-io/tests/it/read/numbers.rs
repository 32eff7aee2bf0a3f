use outsample::{Decimal, ReadOptions};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{assert_noted, assert_reads, assert_refused, read, read_with};

/// A file with these cells, which are separated by `|`.
fn file(cells: &str) -> String {
    let rows = cells.split('|').zip(2001..).map(|(cell, year)| format!("{year}\t{cell}\n"));
    format!("Year\tx\n{}", rows.collect::<String>())
}

#[test]
fn numbers_are_read_however_they_are_dressed() {
    for (cells, expected) in [
        ("1,234.5|1,234|12,34,567", [1234.5, 1234.0, 1234567.0]),
        ("1.234,5|1.234|,5", [1234.5, 1234.0, 0.5]),
        ("1 234,5|1\u{a0}234|1\u{202f}234,567", [1234.5, 1234.0, 1234.567]),
        ("1'234.5|1.234|1e-3", [1234.5, 1.234, 0.001]),
        ("$1.5|-$2|US$ 3", [1.5, -2.0, 3.0]),
        ("1,5 €|R$ -2|3 EUR", [1.5, -2.0, 3.0]),
        ("(1,234.5)|$(2)|3-", [-1234.5, -2.0, -3.0]),
        ("−1.5|+2|3.", [-1.5, 2.0, 3.0]),
        ("1.1%|(0.07 %)|0", [0.011, -0.0007, 0.0]),
        ("%1,5|-%2|1,5E-1%", [0.015, -0.02, 0.0015]),
        ("1.5K|103.42M|2.01B", [1500.0, 103_420_000.0, 2_010_000_000.0]),
        ("0,125|1,250|2", [0.125, 1.25, 2.0]),
        ("１２．５|－３|4", [12.5, -3.0, 4.0]),
    ] {
        let table = read(&file(cells));
        assert_eq!(table.columns.first().map(|c| &c.values[..]), Some(&expected[..]), "{cells}");
    }
    assert_noted(&read(&file("1%|2%")), "fractions");
}

#[test]
fn floats_are_read_exactly_with_either_decimal_mark() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let texts: Vec<String> = (0..390)
        .map(|_| {
            let value = (random.random::<f64>() - 0.5) * 10_f64.powi(random.random_range(-9..12));
            format!("{value:.*}", random.random_range(0..20))
        })
        .collect();
    let expected: Vec<f64> = texts.iter().map(|text| text.parse().unwrap()).collect();
    for mark in [".", ","] {
        assert_eq!(read(&file(&texts.join("|").replace('.', mark))).columns[0].values, expected);
    }
}

#[test]
fn the_usual_spellings_of_missing_are_missing() {
    let cells = "1|.|-|--|NA|n/a|NaN|null|None|#N/A|#N/A N/A|#DIV/0!|ND|inf|#NUM!|$ -|1e999|";
    let values = &read(&file(cells)).columns[0].values;
    assert_eq!((values.len(), values.iter().filter(|value| value.is_nan()).count()), (18, 17));
}

#[test]
fn a_note_above_the_table_declares_missing_codes() {
    let table =
        read(&format!("Missing data are shown as -99.99 or -999.\n\n{}", file("-900|-999")));
    assert!(table.columns[0].values[1].is_nan());
    let table = read(&file("-900|-999"));
    assert_eq!(table.columns[0].values[1], -999.0);
    assert_noted(&table, "`missing`");
}

#[test]
fn a_stray_word_spoils_only_its_column_until_the_study_explains_it() {
    let text = "Date,a,b\n2024-01-01,1,1\n2024-01-02,closed,0\n2024-01-03,3,3\n";
    assert_reads([(text, "2024-01-01 2024-01-02 2024-01-03 | b: 1 0 3 | !a")]);
    assert_refused(text, &["line 3, column a", "missing = [\"closed\"]"]);
    let options = ReadOptions { missing: vec!["closed".into(), "0".into()], ..Default::default() };
    let table = read_with(text, &options).unwrap();
    assert!(table.columns.len() == 2 && table.columns.iter().all(|c| c.values[1].is_nan()));
}

#[test]
fn cells_that_only_resemble_numbers_are_refused() {
    for cell in
        ["1.2.3", "1,23,4", "12 34", "1-2", "--1", "(1", "<5", "5x", "1e", "1/2", "0x10", "..5"]
    {
        assert_refused(file(&format!("1.5|{cell}|2.5")), &["line 3, column x", cell]);
    }
    assert_refused(file("1.5|2,5|3.5"), &["line 3", "decimal mark"]);
    assert_refused(file("1.5%|2.5|3.5%"), &["line 3", "percent"]);
    assert_refused(b"Year,x\n2001,\xa31.5\n2002,\xa32.5\n", &["line 2", "UTF-8"]);
}

#[test]
fn a_mark_that_could_be_either_needs_evidence_or_the_study() {
    let text = file("1.234|987");
    assert_refused(&text, &["line 2, column x", "decimal = "]);
    assert_refused("Year,x\n2001,\"1,234\"\n", &["decimal = "]);
    for (decimal, expected) in [(Decimal::Point, 1.234), (Decimal::Comma, 1234.0)] {
        let options = ReadOptions { decimal: Some(decimal), ..Default::default() };
        assert_eq!(read_with(&text, &options).unwrap().columns[0].values[0], expected);
    }
    assert_reads([
        ("Year;x;y\n2001;1.234;0,5\n", "2001-12-31 | x: 1234 | y: 0.5"),
        ("Year,x\n2001,1.234\n", "2001-12-31 | x: 1.234"),
        ("Year;x;y;z\n2001;1.234;0,5;0.5\n", "2001-12-31 | y: 0.5 | z: 0.5 | !x"),
        // One slip of the finger must not multiply a column by a thousand.
        (
            "Year,x\n2001,1.234\n2002,\"1,25\"\n2003,1.236\n",
            "2001-12-31 2002-12-31 2003-12-31 | !x",
        ),
    ]);
}

#[test]
fn an_undeclared_sentinel_is_judged_by_earlier_values_alone() {
    for (cells, read_as, note) in [
        ("-99.99|-99.99|2.5", "NaN NaN 2.5", "-99.99 in x was read as missing"),
        ("-999|-120|-999", "NaN -120 NaN", "-999 in x was read as missing"),
        ("1.5|-99.99|-101.5", "1.5 NaN -101.5", "-99.99 in x was read as missing"),
        ("-101.5|-99.99|2.5", "-101.5 -99.99 2.5", "-99.99 in x was read as a number"),
    ] {
        let table = read(&file(cells));
        assert!(super::show(&table).ends_with(read_as), "{cells}");
        assert_noted(&table, note);
    }
}

#[test]
fn true_and_false_are_numbers_only_among_themselves() {
    assert_eq!(read(&file("True|FALSE|true")).columns[0].values, [1.0, 0.0, 1.0]);
    assert_refused(file("2.5|TRUE|3"), &["`TRUE` is not a number"]);
}

#[test]
fn a_column_of_whole_numbers_may_end_in_any_other() {
    let options = ReadOptions { missing: vec!["-1111".into()], ..Default::default() };
    let whole: Vec<String> = (0..300).map(|row| (12_345 * row - 5000).to_string()).collect();
    for (last, expected) in
        [("1234.5", 1234.5), ("1234,5", 1234.5), ("2e+03", 2e3), ("-1111", f64::NAN)]
    {
        let table = read_with(file(&format!("{}|{last}|1000", whole.join("|"))), &options).unwrap();
        let values = (0..300).map(|row| f64::from(12_345 * row - 5000)).chain([expected, 1000.0]);
        assert_eq!(
            format!("{:?}", table.columns[0].values),
            format!("{:?}", Vec::from_iter(values))
        );
    }
}
