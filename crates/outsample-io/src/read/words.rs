//! The words that files use for missing values, months, units and date columns.

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Whether a cell's text is a usual spelling of "missing", or one of the study's own.
pub(super) fn is_missing(text: &str, further: &[String]) -> bool {
    const WORDS: &str = "na n/a n.a. n.a nan -nan null none nil nd n/d n.d. nc n.c. nm n.m. k.a. \
                         <na> nat missing \\n ? #value! #div/0! #ref! #num! #name? #null! #nv \
                         #wert! #n/d #n/b";
    // Accounting formats write nothing as `$ -`.
    if text
        .trim_matches(['$', '€', '£', ' '])
        .chars()
        .all(|letter| matches!(letter, '-' | '.' | '–' | '—' | '…' | ':'))
        || further.iter().any(|word| word.trim() == text)
    {
        return true;
    }
    // Market data add-ins follow `#N/A` with a reason.
    text.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("#n/a"))
        || text.len() < 8 && WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(text))
}

/// 1 for `true` and 0 for `false`.
pub(super) fn truth(text: &str) -> Option<f64> {
    let found = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text));
    found.map(|value| value as f64)
}

/// The month whose name starts with `word`, which is in lower case, if only one does.
pub(super) fn month(word: &str) -> Option<i8> {
    const NAMES: [&str; 12] = [
        "january januar janvier janeiro januari jänner enero gennaio ocak января январь",
        "february februar février fevrier fevereiro februari febrero febbraio şubat февраля февраль",
        "march märz maerz mrz mrt mars marzo março maart mart марта",
        "april avril abril aprile nisan апреля апрель",
        "may mai mayo maio maggio mei maj mayıs мая май",
        "june juni juin junio junho giugno haziran июня июнь",
        "july juli juillet julio julho luglio temmuz июля июль",
        "august août aout agosto augustus augusti ağustos августа",
        "september septembre septiembre setembro settembre eylül сентября сентябрь",
        "october oktober octobre octubre outubro ottobre ekim октября октябрь",
        "november novembre noviembre novembro kasım ноября ноябрь",
        "december dezember décembre diciembre dezembro dicembre desember aralık декабря декабрь",
    ];
    word.chars().nth(2)?;
    let month_where = |fits: &dyn Fn(&str) -> bool| {
        let mut months = (1..).zip(NAMES).filter(|(_, names)| fits(names));
        months.next().filter(|_| months.next().is_none()).map(|(month, _)| month)
    };
    month_where(&|names| names.starts_with(word))
        .or_else(|| month_where(&|names| names.split(' ').any(|name| name.starts_with(word))))
}

/// Whether a word inside a date, in lower case, adds nothing to its numbers.
pub(super) fn is_date_filler(word: &str) -> bool {
    const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday montag dienstag \
                            mittwoch donnerstag freitag samstag sonntag";
    is_among(word, "t st nd rd th of de at er г 年 月 日 년 월 일")
        || word.len() > 1 && WEEKDAYS.split(' ').any(|day| day.starts_with(word))
}

/// Minutes ahead of UTC, for the zone abbreviations that have one meaning.
pub(super) fn zone(word: &str) -> Option<i16> {
    let hours = match word {
        "z" | "utc" | "gmt" => 0,
        "cet" => 1,
        "cest" => 2,
        "jst" => 9,
        "edt" => -4,
        "est" => -5,
        "pdt" => -7,
        "pst" => -8,
        _ => return None,
    };
    Some(60 * hours)
}

/// The power of ten that a word after a number stands for.
pub(super) fn magnitude(word: &str) -> Option<i32> {
    Some(match word {
        "K" | "k" | "Tsd" => 3,
        "万" | "萬" | "만" => 4,
        "M" | "m" | "mn" | "MM" | "Mio" | "Mln" | "mln" => 6,
        "亿" | "億" | "억" => 8,
        "B" | "b" | "bn" | "Bn" | "Mrd" | "Md" | "Mld" => 9,
        "T" | "tn" => 12,
        _ => return None,
    })
}

pub(super) fn is_currency(word: &str) -> bool {
    const CODES: &str = "USD EUR GBP JPY CHF CAD AUD NZD CNY HKD SGD INR KRW SEK NOK DKK PLN CZK \
                         BRL MXN ZAR TRY RUB kr zł Kč Fr Rs 円 元";
    let is_sign = |letter| matches!(letter, '$' | '£' | '¥' | '￥' | '\u{20a0}'..='\u{20c0}');
    match word.strip_suffix(is_sign) {
        Some(country) => country.len() <= 2 && country.bytes().all(|b| b.is_ascii_uppercase()),
        None => is_among(word, CODES),
    }
}

/// What a header says that its column holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Heading {
    Date,
    Time,
    Year,
    Quarter,
    Month,
    Day,
    Hour,
    Minute,
    /// Several words, one of which is `date` or the like.
    SomeDate,
    Other,
}

impl Heading {
    pub(super) fn of(header: &str) -> Heading {
        const DATES: &str = "date dates datetime timestamp period timeperiod datum fecha data \
                             tarih tanggal ngày дата 日期 日付 日付け 날짜 yyyymm yyyymmdd yyyyq \
                             dtyyyymmdd yearmonth unix epoch dt ts";
        let header = header.to_lowercase();
        let letters: String = header.chars().filter(|letter| letter.is_alphabetic()).collect();
        let headings = [
            (DATES, Heading::Date),
            ("time t zeit uhrzeit hora heure ora czas", Heading::Time),
            ("year yr yyyy jahr año ano année annee anno jaar", Heading::Year),
            ("quarter qtr quartal trimestre", Heading::Quarter),
            ("month mon mo mm monat mes mês mois mese maand", Heading::Month),
            ("day dd tag día dia jour giorno dag", Heading::Day),
            ("hour hr stunde", Heading::Hour),
            ("minute", Heading::Minute),
        ];
        // Digits make `10 Year` a rate, but `Date.1` is still a date.
        let starts_with_digit = header.starts_with(|letter: char| letter.is_ascii_digit());
        match headings.iter().find(|(list, _)| is_among(&letters, list)) {
            Some((_, heading)) if !starts_with_digit => *heading,
            _ if ["date", "time", "timestamp", "datum", "fecha"]
                .iter()
                .any(|word| letters.starts_with(word) || letters.ends_with(word)) =>
            {
                Heading::SomeDate
            }
            _ => Heading::Other,
        }
    }
}

/// Whether a header names one part of a price bar.
pub(super) fn is_price_field(header: &str) -> bool {
    ["open", "high", "low", "close", "adj close", "volume"]
        .iter()
        .any(|field| field.eq_ignore_ascii_case(header))
}

/// The levels of a pandas header as one name, with the ticker before its field: `TSLA Adj Close`.
pub(super) fn joined_levels<'a>(levels: impl Iterator<Item = &'a str>) -> String {
    let mut levels: Vec<&str> = levels.filter(|level| !level.is_empty()).collect();
    levels.sort_by_key(|level| is_price_field(level));
    levels.join(" ")
}
