use outsample::{ReadOptions, Stamp};

use super::{assert_fails, dates, panel, read_with, sample, show, show_panel};

fn shown(file: &str) -> String {
    show(&read_with(sample(file), &ReadOptions::default()).unwrap())
}

#[test]
fn every_type_of_number_is_read() {
    assert_eq!(
        shown("types.parquet"),
        "2024-03-12 2024-03-13 2024-03-14 | f32: 0.5 NaN NaN | f16: 0.5 -2 3 | u32: 1 2 4294967295 \
         | u64: 1 NaN 9223372036854776000 | i8: -1 0 1 | money: -1.1 NaN 0.07 | flag: 1 0 NaN \
         | text: 1.5 NaN 2 | !list"
    );
    assert_eq!(shown("delta.parquet"), "2024-03-12 2024-03-13 2024-03-14 | x: 1 2 3 | y: 4 5 6");
}

#[test]
fn times_are_the_same_in_every_unit_and_zone() {
    const HOURS: &str = "2024-03-12T09:30:00 2024-03-12T10:30:00 2024-03-12T11:30:00";
    for column in ["ms", "us", "ns", "zoned", "day"] {
        let options = ReadOptions { date: Some(column.into()), ..Default::default() };
        assert_eq!(
            dates(&read_with(sample("times.parquet"), &options).unwrap()),
            HOURS,
            "{column}"
        );
    }
    assert_eq!(shown("int96.parquet"), format!("{HOURS} | x: 1 2 3"));
}

#[test]
fn a_midnight_in_tokyo_keeps_its_day() {
    for file in ["tokyo_pandas.parquet", "tokyo_polars.parquet"] {
        assert_eq!(shown(file), "2024-03-12 2024-03-13 2024-03-14 | N Close: 1 2 3");
    }
}

#[test]
fn a_pandas_index_gives_periods_and_entities() {
    assert_eq!(shown("quarters.parquet"), "1969-12-31 1970-03-31 | x: 1 2");
    let table = read_with(sample("panel.parquet"), &panel("id", None)).unwrap();
    assert_eq!(
        show_panel(&table),
        "10: 2024-03-12 3, 2024-03-13 4; 7: 2024-03-12 1.5, 2024-03-13 2"
    );
}

#[test]
fn a_file_of_many_batches_and_row_groups_is_read_whole() {
    use parquet::data_type::{DoubleType, Int32Type};
    const GROUP: i32 = 150_000;
    let schema = "message m { required int32 date (DATE); optional double x; }";
    let schema = parquet::schema::parser::parse_message_type(schema).unwrap().into();
    let mut file =
        parquet::file::writer::SerializedFileWriter::new(Vec::new(), schema, Default::default())
            .unwrap();
    for start in [0, GROUP] {
        let days: Vec<i32> = (start..start + GROUP).collect();
        let levels: Vec<i16> = days.iter().map(|day| (day % 7 != 0).into()).collect();
        let values: Vec<f64> = days.iter().filter(|day| *day % 7 != 0).map(|&d| d.into()).collect();
        let mut group = file.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int32Type>().write_batch(&days, None, None).unwrap();
        column.close().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<DoubleType>().write_batch(&values, Some(&levels), None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    let table = read_with(file.into_inner().unwrap(), &ReadOptions::default()).unwrap();
    assert!(table.dates.iter().copied().eq((0..2 * i64::from(GROUP)).map(Stamp::from_days)));
    for (day, &value) in table.columns[0].values.iter().enumerate() {
        assert!(if day % 7 == 0 { value.is_nan() } else { value == day as f64 }, "{day}");
    }
}

#[test]
fn a_cut_off_file_is_called_damaged() {
    assert_fails(read_with(&sample("types.parquet")[..900], &ReadOptions::default()), &["damaged"]);
}
