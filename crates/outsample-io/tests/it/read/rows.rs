use outsample::{ReadOptions, Repeated};

use super::{assert_noted, assert_refused, read, read_with, show};

const READ: &str = "2024-03-12 2024-03-13 2024-03-14 | a: 1 2 3";

#[test]
fn rows_come_out_oldest_first_whatever_their_order() {
    for (rows, note) in [
        ("2024-03-14,3\n2024-03-13,2\n2024-03-12,1\n", "newest first"),
        ("2024-03-13,2\n2024-03-14,3\n2024-03-12,1\n", "out of order"),
        (
            "2024-03-12,1\n2024-03-13,\n2024-03-13,2\n2024-03-14,3\n2024-03-14,3\n",
            "2 rows with a repeated date",
        ),
        ("2024-03-12,1\n2024-03-13,0.24 Dividend\n2024-03-13,2\n2024-03-14,3\n", "remark"),
        ("2024-03-12,1\n2024-03-13,2\n2024-03-14,3\n,4\n", "no date"),
    ] {
        let table = read(&format!("Date,a\n{rows}"));
        assert_eq!(show(&table), READ);
        assert_noted(&table, note);
    }
}

#[test]
fn dividend_rows_do_not_make_a_column_unreadable() {
    let table =
        read("Date,a,b,c\n2024-03-13,0.24 Dividend\n2024-03-13,4:1 Split\n2024-03-13,1,2,3\n");
    assert_eq!(show(&table), "2024-03-13 | a: 1 | b: 2 | c: 3");
    assert_eq!(table.notes.len(), 1, "{:?}", table.notes);
}

#[test]
fn rows_that_share_a_date_and_disagree_need_the_study_to_choose() {
    let text = "Date,a\n2024-03-12,1\n2024-03-13,2\n2024-03-12,5\n";
    assert_refused(text, &["line 4, column a", "line 2", "repeated = "]);
    for (repeated, kept) in [(Repeated::First, 1.0), (Repeated::Last, 5.0)] {
        let options = ReadOptions { repeated: Some(repeated), ..Default::default() };
        assert_eq!(read_with(text, &options).unwrap().columns[0].values, [kept, 2.0]);
    }
}

#[test]
fn a_short_row_lacks_its_last_values() {
    let table = read("Date,a,b\n2024-03-12,1,2\n2024-03-13,3\n");
    assert_eq!(show(&table), "2024-03-12 2024-03-13 | a: 1 3 | b: 2 NaN");
    assert_noted(&table, "line 3");
}
