//! Each format, read back by a library that did not write it, or by its record reader.

use std::fs::{self, File};
use std::path::Path;

use calamine::{Data, Reader, Xlsx};
use jiff::civil::date;
use outsample::{Cell, CellType, Dating, Discard, Plan, Progress, RowDate, Stamp, Study, Table};
use outsample_io::{Format, ResultFolder, Wanted};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use tempfile::TempDir;

const COLUMNS: [(&str, CellType); 5] = [
    ("=name", CellType::Text),
    ("day", CellType::Date),
    ("time", CellType::Date),
    ("count", CellType::Count),
    ("number", CellType::Number),
];
const EMPTY: Cell<'_> = Cell::Number(f64::NAN);
const TINY: f64 = 0.000_123_456_789_012_345_67;

fn summary() -> outsample::Summary {
    let values = (0..60).map(|row| f64::from(row).sin()).collect();
    let tables = [Table::new("made up", (0..60).map(Stamp::from_days).collect(), [("x", values)])];
    let text = "target = 'future(x, 1)'\ndata.path = 'made up'\nmodel.features = ['x']";
    let plan = Plan::new(&Study::from_toml(text, "study").unwrap(), &tables).unwrap();
    outsample::run(&plan, &tables, &mut Discard, &Progress::default()).unwrap()
}

fn write(to: &Path, format: Format, name: &str, columns: &[(&str, CellType)], rows: &[Vec<Cell>]) {
    let mut files = ResultFolder::new(to, Wanted { format, ..Wanted::default() }, &[]).unwrap();
    files.add_table(name, columns, rows).unwrap();
    files.finish(&summary()).unwrap();
}

fn awkward(format: Format) -> TempDir {
    let day = |year, month, day| Cell::Date(RowDate(date(year, month, day).into(), Dating::Days));
    let time =
        |nanos| Cell::Date(RowDate(date(2024, 3, 15).at(18, 0, 0, nanos).into(), Dating::Instants));
    let rows = [
        vec![Cell::Text("=1+1"), day(2024, 3, 15), time(0), Cell::Count(7), Cell::Number(TINY)],
        vec![Cell::Text("a,\"é\""), day(1871, 1, 31), time(1000), EMPTY, EMPTY],
        vec![Cell::Text(""), day(1900, 3, 1), EMPTY, Cell::Count(0), Cell::Number(-1e300)],
    ];
    let folder = TempDir::new().unwrap();
    write(folder.path(), format, "mine", &COLUMNS, &rows);
    folder
}

fn parquet_rows(path: &Path) -> (usize, Vec<Vec<Field>>) {
    let reader = SerializedFileReader::new(File::open(path).unwrap()).unwrap();
    let rows = reader.get_row_iter(None).unwrap().map(|row| row.unwrap().into_columns());
    let rows = rows.map(|row| row.into_iter().map(|(_, field)| field).collect()).collect();
    (reader.num_row_groups(), rows)
}

fn workbook(folder: &TempDir) -> Xlsx<impl std::io::Read + std::io::Seek + use<>> {
    Xlsx::new(File::open(folder.path().join("results.xlsx")).unwrap()).unwrap()
}

#[test]
fn csv_guards_formulas_in_cells_and_headers() {
    assert_eq!(
        fs::read_to_string(awkward(Format::Csv).path().join("mine.csv")).unwrap(),
        "'=name,day,time,count,number\n\
         '=1+1,2024-03-15,2024-03-15T18:00:00,7,0.00012345678901234567\n\
         \"a,\"\"é\"\"\",1871-01-31,2024-03-15T18:00:00.000001,,\n\
         ,1900-03-01,,0,-1e+300\n"
    );
}

#[test]
fn parquet_has_real_dates_times_texts_and_nulls() {
    use Field::{Date, Double, Long, Null, Str, TimestampMicros};
    let time = 1_710_525_600_000_000;
    assert_eq!(
        parquet_rows(&awkward(Format::Parquet).path().join("mine.parquet")).1,
        [
            [Str("=1+1".into()), Date(19_797), TimestampMicros(time), Long(7), Double(TINY)],
            [Str("a,\"é\"".into()), Date(-36_129), TimestampMicros(time + 1), Null, Null],
            [Null, Date(-25_508), Null, Long(0), Double(-1e300)],
        ]
    );
}

#[test]
fn parquet_keeps_every_row_in_order_across_row_groups_and_may_have_none() {
    let columns = [("name", CellType::Text), ("row", CellType::Date)];
    // Long runs of one name, and stretches of several.
    let name = |row: i64| match row / 50_000 % 4 {
        3 => ["a", "b", "c", "a", "a"][row as usize % 5],
        run => ["a", "b", "a"][run as usize],
    };
    let number = |row| Cell::Date(RowDate(Stamp::from_days(row), Dating::RowNumbers));
    for (length, groups) in [(0, 0), (530_000, 2)] {
        let rows: Vec<_> = (0..length).map(|it| vec![Cell::Text(name(it)), number(it)]).collect();
        let folder = TempDir::new().unwrap();
        write(folder.path(), Format::Parquet, "long", &columns, &rows);
        let expected = (0..length).map(|row| vec![Field::Str(name(row).into()), Field::Long(row)]);
        assert!(parquet_rows(&folder.path().join("long.parquet")) == (groups, expected.collect()));
    }
}

#[test]
fn a_workbook_has_scores_first_real_dates_where_excel_can_hold_them_and_no_formulas() {
    let mut book = workbook(&awkward(Format::Xlsx));
    assert_eq!(book.sheet_names(), ["scores", "about", "mine"]);
    let scores = book.worksheet_range("scores").unwrap();
    assert_eq!(scores[(0, 1)], Data::String("r2_oos".into()));
    assert_eq!(scores[(1, 1)], Data::Float(summary().models[0].scores.r2_oos));

    assert!(book.worksheet_formula("mine").unwrap().is_empty());
    let sheet = book.worksheet_range("mine").unwrap();
    let shown = |cell: &Data| match cell {
        Data::DateTime(serial) => format!("serial {}", serial.as_f64()),
        Data::Float(number) => format!("{number:e}"),
        other => format!("`{other}`"),
    };
    let rows = sheet.rows().map(|row| row.iter().map(shown).collect::<Vec<_>>().join(" "));
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            "`=name` `day` `time` `count` `number`",
            "`=1+1` serial 45366 serial 45366.75 7e0 1.2345678901234567e-4",
            "`a,\"é\"` `1871-01-31` `2024-03-15T18:00:00.000001` `` ``",
            "`` serial 61 `` 0e0 -1e300",
        ]
    );
}

#[test]
fn a_table_past_the_last_row_of_a_sheet_goes_on_in_another() {
    // Empty rows cost little, and count all the same.
    let cell = |row| if row < 1_048_574 { EMPTY } else { Cell::Count(row) };
    let rows: Vec<_> = (0..1_048_577).map(|row| vec![cell(row)]).collect();
    let folder = TempDir::new().unwrap();
    write(folder.path(), Format::Xlsx, "long", &[("row", CellType::Count)], &rows);
    let mut book = workbook(&folder);
    let mut cells = |name| {
        let sheet = book.worksheet_range(name).unwrap();
        sheet.used_cells().map(|(row, _, cell)| format!("{row}: {cell}")).collect::<Vec<_>>()
    };
    assert_eq!(cells("long"), ["0: row", "1048575: 1048574"]);
    assert_eq!(cells("long 2"), ["0: row", "1: 1048575", "2: 1048576"]);
}

#[test]
fn tables_of_other_commands_are_replaced_or_removed_with_the_rest() {
    let folder = TempDir::new().unwrap();
    let names = || fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
    for parameter in ["back", "span"] {
        let columns = [parameter, "model", "n", "r2_oos"].map(|name| (name, CellType::Number));
        write(folder.path(), Format::Csv, "sweep", &columns, &[]);
        assert!(
            fs::read_to_string(folder.path().join("sweep.csv")).unwrap().starts_with(parameter)
        );
    }
    for _ in 0..2 {
        write(folder.path(), Format::Csv, "mine", &COLUMNS, &[]);
        assert!(names().eq(["mine.csv"]));
    }
}

#[test]
fn csv_spells_every_date_as_the_engine_does() {
    let stamps = (-400..400).map(|step: i64| Stamp::from_micros(step.pow(3) * 1_234_250_000));
    let datings = [Dating::Days, Dating::Instants, Dating::RowNumbers];
    let dates: Vec<_> = stamps.map(|stamp| datings.map(|dating| RowDate(stamp, dating))).collect();
    let rows: Vec<_> = dates.iter().map(|row| row.map(Cell::Date).into()).collect();
    let folder = TempDir::new().unwrap();
    write(folder.path(), Format::Csv, "dates", &[("date", CellType::Date); 3], &rows);
    let written = fs::read_to_string(folder.path().join("dates.csv")).unwrap();
    let expected = dates.iter().map(|row| row.map(|date| date.to_string()).join(","));
    assert!(written.lines().skip(1).eq(expected));
}
