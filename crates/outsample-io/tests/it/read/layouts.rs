use outsample::ReadOptions;

use super::{assert_noted, assert_reads, assert_refused, read, read_with, show};

const PLAIN: &str = "Date,a,b\n2024-03-12,1.5,10\n2024-03-13,2.5,20\n";
const BODY: &str = "2024-03-12,1.5,10\n2024-03-13,2.5,20\n";
const READ: &str = "2024-03-12 2024-03-13 | a: 1.5 2.5 | b: 10 20";

#[test]
fn separators_quotes_and_line_ends_change_nothing() {
    let quoted = format!("\"{}\"", PLAIN.trim().replace(',', "\", \"").replace('\n', "\"\n\""));
    let markdown =
        "| Date | a | b |\n|---|--:|--:|\n| 2024-03-12 | 1.5 | 10 |\n| 2024-03-13 | 2.5 | 20 |";
    let separated = [";", "\t", "|", ", ", "   "].map(|separator| PLAIN.replace(',', separator));
    let ended = ["\r\n", "\r", "\r\r\n", "\n\n", ",\n"].map(|end| PLAIN.replace('\n', end));
    let others = [
        quoted,
        markdown.into(),
        format!("\u{feff}{PLAIN}"),
        format!("sep=^\n{}", PLAIN.replace(',', "^")),
        PLAIN.replace(',', ";").replace('.', ","),
    ];
    assert_reads([separated, ended, others].concat().into_iter().map(|text| (text, READ)));
}

#[test]
fn utf16_is_read_by_its_byte_order_mark_and_refused_without_one() {
    let units = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let marked = units(&format!("\u{feff}{}", PLAIN.replace(',', "\t")));
    assert_eq!(show(&read_with(marked, &ReadOptions::default()).unwrap()), READ);
    assert_refused(units(PLAIN), &["UTF-8"]);
}

#[test]
fn text_around_the_table_is_left_out() {
    let texts = [
        format!("Prices, daily\n\n{PLAIN}\nSource: invented, 2024\n"),
        format!("Exported,2024-04-01\nRows,2\n{PLAIN}"),
        format!("2024-04-01\n{PLAIN}Total,4,30\n"),
        format!("Start date,1/1/2024,\nEnd date,4/1/2024,\n,,\n{PLAIN}"),
        format!("{}{PLAIN}", "# a long licence\n".repeat(300)),
        format!("# Date,a,b\n{BODY}"),
        format!("Date,a,b\n,USD,shares\n{BODY}"),
        format!("Date,a,b\n\n{BODY}"),
        format!(",Prices,\n{PLAIN}"),
        format!(
            "\"\",a,b\n\"\",A long title,Another\nunit,PERCENT,EUR\nDecimals,2,0\nlast update,2024-04-01 10:00:00,2024-04-01 10:00:00\n{BODY}"
        ),
        format!(
            "Series Description,One,Two\nUnit:,Percent,Percent\nMultiplier:,1,1\nTime Period,a,b\n{BODY}"
        ),
        format!("Päivä,a,b\n{BODY}"),
        "Date,a,b\n,USD,shares\n45363,1.5,10\n45364,2.5,20\n".into(),
        "Up to date\n,a,b\n20240312,1.5,10\n20240313,2.5,20\n\nAnnual\n,a,b\n2023,1,2\n".into(),
        "Date,a,b\n2024-03-12,1.5,10,check this\n2024-03-13,2.5,20\n".into(),
        ",,,\n,Date,a,b\n,2024-03-12,1.5,10\n,2024-03-13,2.5,20\n".into(),
        "Date,a,b\n2024-03-12,1.5,10\nDate,a,b\n2024-03-13,2.5,20\n".into(),
        "Date,a,b\n2024-03-12,1.5,10\nholiday\n2024-03-13,2.5,20\n".into(),
    ];
    assert_reads(texts.map(|text| (text, READ)));
}

#[test]
fn row_labels_from_pandas_and_r_are_not_columns() {
    let texts = [
        format!(",a,b\n{BODY}"),
        format!("\"a\",\"b\"\n{BODY}"),
        ",Date,a,b\n0,2024-03-12,1.5,10\n1,2024-03-13,2.5,20\n".into(),
        "\"Date\" \"a\" \"b\"\n\"1\" 2024-03-12 1.5 10\n\"2\" 2024-03-13 2.5 20\n".into(),
        "   a   b\n20240312   1.5   10\n20240313   2.5   20\n".into(),
    ];
    assert_reads(texts.map(|text| (text, READ)));
}

#[test]
fn headers_of_several_rows_make_one_name_with_the_ticker_first() {
    let row = "2024-03-12,1,2,3,4\n";
    let expected = "2024-03-12 | A Open: 1 | A Close: 2 | B Open: 3 | B Close: 4";
    let headers = [
        "Price,Open,Close,Open,Close\nTicker,A,A,B,B\nDate,,,,\n",
        "Ticker,A,A,B,B\nPrice,Open,Close,Open,Close\nDate,,,,\n",
        ",Open,Close,Open,Close\n,A,A,B,B\n",
        ",A,,B,\nDate,Open,Close,Open,Close\n",
        "Date,A,,B,\n,Open,Close,Open,Close\n",
        "Date,\"A\nOpen\",A  Close,B Open,B Close\n",
    ];
    assert_reads(headers.map(|header| (format!("{header}{row}"), expected)));
    assert_reads([
        ("Price,Close\nTicker,A\nDatetime,\n2024-03-12,1\n", "2024-03-12 | A Close: 1"),
        (
            "Price,Date,Close,Open\nTicker,,A,A\n0,2024-03-12,1,2\n",
            "2024-03-12 | Price: 0 | Close: 1 | Open: 2",
        ),
    ]);
}

#[test]
fn absent_repeated_and_numeric_headers_give_distinct_names() {
    assert_reads([
        (BODY, "2024-03-12 2024-03-13 | column_2: 1.5 2.5 | column_3: 10 20"),
        ("1710201600000,1\n1710288000000,2\n", "2024-03-12 2024-03-13 | column_2: 1 2"),
        (
            "2024.03.12,09:00,1\n2024.03.12,10:00,2\n",
            "2024-03-12T09:00:00 2024-03-12T10:00:00 | column_3: 1 2",
        ),
        ("Date,x,x,x_1\n2024-03-12,1,2,3\n", "2024-03-12 | x_2: 1 | x_3: 2 | x_1: 3"),
        ("Date,c,c\n2024-03-12,1,2\n", "2024-03-12 | c_1: 1 | c_2: 2"),
        ("Date,2,10\n2024-03-12,1,2\n", "2024-03-12 | 2: 1 | 10: 2"),
        (",0\n2024-03-12,1\n", "2024-03-12 | 0: 1"),
        ("Date,a,b\n2024-03-12,,\n", "2024-03-12 | a: NaN | b: NaN"),
    ]);
}

#[test]
fn only_the_first_of_several_tables_is_read_unless_another_is_asked_for() {
    let text = format!("{PLAIN}\n Annual \nDate,a,b\n2023,7,8\n2024,9,10\n");
    let table = read(&text);
    assert_eq!(show(&table), READ);
    assert_noted(&table, "header_row = 6");
    let options = ReadOptions { header_row: Some(6), ..Default::default() };
    assert_eq!(
        show(&read_with(&text, &options).unwrap()),
        "2023-12-31 2024-12-31 | a: 7 9 | b: 8 10"
    );
    assert_reads([
        (format!("{PLAIN}Date,b,a\n2024-03-14,30,3.5\n"), READ),
        (format!("Weighted\n{PLAIN}\nEqual\nDate,a,b\n2024-03-12,7,8\n"), READ),
    ]);
}

#[test]
fn tables_side_by_side_never_borrow_each_others_dates() {
    let text = "Date,a,Date,b\n2024-03-12,1,2024-03-12,3\n2024-03-13,2,2024-03-14,4\n";
    assert_refused(text, &["line 3, column b", "date = \"column_3\""]);
    let options = ReadOptions { date: Some("column_3".into()), ..Default::default() };
    assert_eq!(show(&read_with(text, &options).unwrap()), "2024-03-12 2024-03-14 | b: 3 4 | !a");
    assert_reads([(text.replace("-14", "-13"), "2024-03-12 2024-03-13 | a: 1 2 | b: 3 4")]);
}

#[test]
fn the_column_that_best_claims_to_be_the_date_is_used_and_named() {
    let table = read("Month,x,Updated\n202001,5,2024-01-05\n202002,6,2024-01-06\n");
    assert_eq!(show(&table), "2020-01-31 2020-02-29 | x: 5 6 | !Updated");
    assert_noted(&table, "Month was used");
    assert_reads([("Expiry,Date,x\n2024-06-21,2024-03-12,1\n", "2024-03-12 | x: 1 | !Expiry")]);
}

#[test]
fn a_row_that_cannot_be_lined_up_is_refused() {
    assert_refused(format!("{PLAIN}2024-03-14,1,234.5,30\n"), &["line 4", "4 cells"]);
    assert_refused("Date,a\n2024-03-12,1,5\n2024-03-13,2,5\n", &["line 2", "3 cells"]);
    assert_refused(format!("{}2024-03-14 30\n", PLAIN.replace(',', " ")), &["line 4", "2 cells"]);
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    assert_reads([
        ("Date,a,n\n2024-03-12,1,\"\n2024-03-13,2,\"\n", "2024-03-12 2024-03-13 | a: 1 2 | !n"),
        (
            "n,Date,a\nx,2024-03-11,0\n\",2024-03-12,1\n\",2024-03-13,2\n",
            "2024-03-11 2024-03-12 2024-03-13 | a: 0 1 2 | !n",
        ),
        ("Date,n,a\n2024-03-12,\"x,\"\"y\"\"\nz\",1\n", "2024-03-12 | a: 1 | !n"),
    ]);
}

#[test]
fn resolved_options_read_the_file_the_same_way() {
    let text = "Title\n\nDatum;x\n13/03/2024;1,5\n12/03/2024;1,250\n";
    let table = read(text);
    assert_eq!(table.resolved.date_format.as_deref(), Some("day-first"));
    assert_eq!(table.resolved.header_row, Some(3));
    assert_eq!(show(&read_with(text, &table.resolved).unwrap()), show(&table));
    assert_eq!(table.hash, Some(format!("blake3:{}", blake3::hash(text.as_bytes()))));
}

#[test]
fn a_file_with_no_table_says_why() {
    assert_refused("", &["empty"]);
    assert_refused("Date,a\n", &["no rows"]);
    let options = ReadOptions { date: Some("Dat".into()), ..Default::default() };
    assert!(read_with(PLAIN, &options).unwrap_err().to_string().contains("`date = \"Date\"`"));
}

#[test]
fn dates_may_run_across_the_top() {
    assert_reads([
        (
            "Source,Made up,\n\nUpdated,2024-06-28,\n\nCountry,Code,Measure,2020,2021,2022,\n\
             Erewhon,ERE,GDP,1,,3,\nLilliput,LIL,GDP,4,5,6,\nOz,OZ,GDP,,,,\n",
            "2020-12-31 2021-12-31 2022-12-31 | Erewhon: 1 NaN 3 | Lilliput: 4 5 6",
        ),
        (
            "geo\t2020-Q1 \t2020-Q2 \t2020-Q3\nAT\t1 \t2 \t: \n",
            "2020-03-31 2020-06-30 2020-09-30 | AT: 1 2 NaN",
        ),
        (
            ",2023-09-30,2023-06-30,2023-03-31\nRevenue,3,2,1\nCosts,6,5,4\n",
            "2023-03-31 2023-06-30 2023-09-30 | Revenue: 1 2 3 | Costs: 4 5 6",
        ),
    ]);
    assert_refused("Item,2020,2021,2022\nSales,1,oops,3\nCosts,1,2,3\n", &["column 3, row Sales"]);
}

#[test]
fn a_failed_download_is_named_for_what_it_is() {
    assert_refused("<!DOCTYPE html><html>Too many requests</html>", &["web page"]);
    assert_refused("{\n  \"Note\": \"25 requests a day\"\n}", &["JSON"]);
}

#[test]
fn a_zip_stands_for_the_one_file_in_it() {
    let text: &[u8] = b"Date,a\n2024-03-12,1\n";
    let table = read_with(super::zipped(&[("a.CSV", text)]), &ReadOptions::default()).unwrap();
    assert_eq!(show(&table), "2024-03-12 | a: 1");
    assert_refused(super::zipped(&[("a.csv", text), ("b.csv", text)]), &["zip of 2 files"]);
}
