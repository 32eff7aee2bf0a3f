use outsample::ReadOptions;
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};

use super::{
    assert_fails, assert_noted, assert_refused, panel, read_with, sample, show, show_panel, zipped,
};

const READ: &str = "2024-03-12 2024-03-13 2024-03-14 | a: 1.5 2.5 3";

/// Writes rows of cells between `|`, each typed as a spreadsheet would on entry.
fn type_in(sheet: &mut Worksheet, rows: &str) {
    for (row, cells) in (0..).zip(rows.lines()) {
        for (column, text) in (0..).zip(cells.split('|')).filter(|cell| !cell.1.is_empty()) {
            let dated = Format::new().set_num_format("d/m/yy h:mm");
            match (text.parse::<f64>(), ExcelDateTime::parse_from_str(text)) {
                (Ok(number), _) => sheet.write(row, column, number),
                (_, Ok(date)) => sheet.write_with_format(row, column, &date, &dated),
                _ if text.starts_with('#') => {
                    sheet.write(row, column, Formula::new("1/0").set_result(text))
                }
                _ if text == "TRUE" => sheet.write(row, column, true),
                _ => sheet.write(row, column, text.trim_start_matches('\'')),
            }
            .unwrap();
        }
    }
}

fn workbook(sheets: &[(&str, &str)]) -> Workbook {
    let mut book = Workbook::new();
    for (name, rows) in sheets {
        type_in(book.add_worksheet().set_name(*name).unwrap(), rows);
    }
    book
}

fn xlsx(rows: &str) -> Vec<u8> {
    workbook(&[("Data", rows)]).save_to_buffer().unwrap()
}

fn shown(bytes: impl AsRef<[u8]>) -> String {
    show(&read_with(bytes, &ReadOptions::default()).unwrap())
}

const PRICES: &str = "Date|a\n2024-03-12|1.5\n2024-03-13|2.5\n2024-03-14|3";

#[test]
fn typed_cells_are_read_like_their_text() {
    for (rows, expected) in [
        (PRICES, READ),
        ("\n|Prices\n\n|Date|a\n|2024-03-14|3\n|45364|'2.5\n|'2024-03-12|1.5\n\n|Total|7", READ),
        (
            "Date|a|b\n2024-03-12|#N/A|TRUE\n2024-03-13|2|#DIV/0!",
            "2024-03-12 2024-03-13 | a: NaN 2 | b: 1 NaN",
        ),
        (
            "Date|Time|a\n2024-03-12|09:30:00|1\n2024-03-12|09:31:00|2",
            "2024-03-12T09:30:00 2024-03-12T09:31:00 | a: 1 2",
        ),
        ("Date|a\n1871.09|1\n1871.1|2", "1871-09-30 1871-10-31 | a: 1 2"),
        ("yyyyq|a\n18714|1\n18721|2", "1871-12-31 1872-03-31 | a: 1 2"),
        ("date|a|date|b\n45363|1|2024-03-12|2", "2024-03-12 | a: 1 | b: 2"),
        (
            "|A|B\nDates|LAST|LAST\n2024-03-12|'#N/A N/A|'#N/A N/A",
            "2024-03-12 | A LAST: NaN | B LAST: NaN",
        ),
        ("Year|Month|10\n2020|1|1\n2020|2|2", "2020-01-31 2020-02-29 | 10: 1 2"),
        (
            "Date|A||B\n|Open|Close|Open|Close\n2024-03-12|1|2|3|4",
            "2024-03-12 | A Open: 1 | A Close: 2 | B Open: 3 | B Close: 4",
        ),
    ] {
        assert_eq!(shown(xlsx(rows)), expected, "{rows}");
    }
    assert_refused(xlsx(&format!("{PRICES}\n2024-03-15|oops")), &["sheet Data, row 5, column a"]);
}

#[test]
fn dates_and_bare_serials_follow_the_1904_system() {
    assert_eq!(shown(sample("1904.xlsx")), READ);
    assert_eq!(shown(sample("1904.xls")), READ);
}

#[test]
fn an_entity_merged_down_its_rows_names_them_all() {
    for file in ["merged.xlsx", "merged.ods"] {
        let table = read_with(sample(file), &panel("id", None)).unwrap();
        assert_eq!(
            show_panel(&table),
            "10: 2024-03-12 3, 2024-03-13 4; 7: 2024-03-12 1.5, 2024-03-13 2"
        );
    }
}

#[test]
fn with_no_sheet_named_the_only_table_is_read() {
    let notes = "Made up\nUpdated|2024-03-15\nSeries|1";
    let mut book =
        workbook(&[("Read me", notes), ("Daily", PRICES), ("Old", PRICES), ("Blank", "")]);
    let several = book.save_to_buffer().unwrap();
    assert_refused(&several, &["several sheets", "\"Read me\", \"Daily\", \"Old\""]);
    let sheet = |name: &str| ReadOptions { sheet: Some(name.into()), ..Default::default() };
    assert_eq!(show(&read_with(&several, &sheet("daily")).unwrap()), READ);
    assert_fails(read_with(&several, &sheet("Dialy")), &["did you mean `Daily`?"]);

    book.worksheet_from_name("Old").unwrap().set_hidden(true);
    let table = read_with(book.save_to_buffer().unwrap(), &ReadOptions::default()).unwrap();
    assert_eq!(table.resolved.sheet.as_deref(), Some("Daily"));
    assert_noted(&table, "sheet Daily");
}

fn ods(more_rows: &str) -> Vec<u8> {
    let cell = |kind: &str, value: &str| format!("<table:table-cell office:{kind}=\"{value}\"/>");
    let row = |day, a| {
        format!(
            "<table:table-row>{}{}</table:table-row>",
            cell("date-value", day),
            cell("value", a)
        )
    };
    let rows =
        [row("2024-03-12", "1.5"), row("2024-03-13T00:00:00", "2.5"), row("2024-03-14", "3")];
    let content = format!(
        "<table:table table:name=\"Data\"><table:table-row>{}<table:table-cell><office:annotation>\
         <text:p>A comment</text:p></office:annotation><text:p>&#97;</text:p></table:table-cell>\
         </table:table-row>{}{more_rows}</table:table>",
        cell("string-value", "Date"),
        rows.concat()
    );
    zipped(&[("mimetype", b""), ("content.xml", content.as_bytes())])
}

#[test]
fn a_stray_cell_far_from_the_table_costs_nothing() {
    for row in [0, 2, 5_000, 1_048_575] {
        let mut book = workbook(&[("Data", PRICES)]);
        book.worksheet_from_index(0).unwrap().write(row, 16_383, "stray").unwrap();
        assert!(shown(book.save_to_buffer().unwrap()).starts_with(READ), "{row}");
    }
    let stray = "<table:table-row table:number-rows-repeated=\"1048571\"/><table:table-row>\
                 <table:table-cell table:number-columns-repeated=\"16383\"/>\
                 <table:table-cell office:value=\"1\"/></table:table-row>";
    assert_eq!(shown(ods(stray)), READ);
    assert_refused(sample("stray.xls"), &["limit", "stray cell"]);
}

#[test]
fn a_small_file_that_unfolds_to_a_huge_one_is_refused() {
    let copies = "<table:table-row table:number-rows-repeated=\"1000000\"><table:table-cell \
                  table:number-columns-repeated=\"16384\" office:value=\"1\"/></table:table-row>";
    assert_refused(ods(copies), &["limit", "repeated"]);

    let mut bomb = zipped(&[("xl/workbook.xml", &[b' '; 100_000])]);
    let size = bomb.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap() + 24;
    bomb[size..size + 4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert_refused(&bomb, &["limit of 100 MB unpacked"]);
    bomb[size..size + 4].copy_from_slice(&1000_u32.to_le_bytes());
    assert_refused(&bomb, &["damaged"]);
}
