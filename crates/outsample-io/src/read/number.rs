//! One cell as a number.

use outsample::Decimal;

use super::words;

/// What a number's points and commas say about its column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marks {
    None,
    /// It makes sense only with this decimal mark.
    Prove(Decimal),
    /// Its one mark could be either, as in `1,234`.
    Doubtful(Decimal),
}

pub(super) struct Number {
    pub value: f64,
    pub marks: Marks,
    pub percent: bool,
    /// Whether it holds a point or comma that can only mark thousands.
    pub groups_thousands: bool,
}

/// A number as programs write it, which nearly every cell is.
#[inline(always)]
pub(super) fn plain(text: &[u8]) -> Option<f64> {
    short_decimal(text, b'.').or_else(|| any_plain(text))
}

#[inline(never)]
fn any_plain(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|value: &f64| value.is_finite())
}

/// A plain number but for its decimal comma, if that could not mark thousands.
#[inline(always)]
pub(super) fn with_comma(text: &[u8]) -> Option<f64> {
    match text {
        [.., b','] | [.., b',', _, _, _] => None,
        bytes => short_decimal(bytes, b','),
    }
}

/// A short number that has no mark.
#[inline(always)]
pub(super) fn whole(text: &[u8]) -> Option<f64> {
    // A digit is never taken for the point.
    short_decimal(text, b'0')
}

/// From 4 to 15 characters of digits and at most one point, after any minus. They are read eight at
/// a time, and with no branch on the sign, which comes at random.
#[inline(always)]
fn short_decimal(bytes: &[u8], point: u8) -> Option<f64> {
    const SCALES: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let is_negative = *bytes.first()? == b'-';
    let bytes = &bytes[usize::from(is_negative)..];
    let eight = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes) ^ 0x3030_3030_3030_3030;
    let four = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes) ^ 0x3030_3030);
    let (whole, decimals) = match bytes.len() {
        length @ 4..=8 => {
            let first = four(bytes.first_chunk()?) << (8 * (8 - length));
            digits(first | four(bytes.last_chunk()?) << 32, point)?
        }
        length @ 9..=15 => {
            let head = digits(eight(bytes.first_chunk()?) << (8 * (16 - length)), point)?;
            match (head, digits(eight(bytes.last_chunk()?), point)?) {
                ((head, None), (tail, point @ Some(_))) => (10_000_000 * head + tail, point),
                ((head, point), (tail, None)) => {
                    (100_000_000 * head + tail, point.map(|it| it + 8))
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    // Both numbers are exact as floats, so their quotient is correctly rounded.
    let size = whole as f64 / SCALES[decimals.unwrap_or(0)];
    Some(f64::from_bits(size.to_bits() | u64::from(is_negative) << 63))
}

/// The value of eight digits, the first in the lowest byte. One may be a point instead, and then
/// this also gives how many follow it.
#[inline(always)]
fn digits(mut word: u64, point: u8) -> Option<(i64, Option<usize>)> {
    let others = non_digits(word);
    let mut decimals = None;
    if others != 0 {
        let place = others.trailing_zeros() - 7;
        if others & (others - 1) != 0 || (word >> place) as u8 != point ^ b'0' {
            return None;
        }
        word = (word & ((1 << place) - 1)) << 8 | word & !(others | (others - 1));
        decimals = Some(7 - place as usize / 8);
    }
    let fours = (pairs(word).wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64, decimals))
}

/// The top bit of each byte that is above 9.
#[inline(always)]
pub(super) fn non_digits(word: u64) -> u64 {
    (word.wrapping_add(0x7676_7676_7676_7676) | word) & 0x8080_8080_8080_8080
}

/// Eight digits, the first in the lowest byte, as four numbers of 16 bits.
#[inline(always)]
pub(super) fn pairs(digits: u64) -> u64 {
    (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff
}

/// Whether the point in a plain number could mark thousands, as in `1.234`.
#[inline]
pub(super) fn is_doubtful(text: &[u8]) -> bool {
    matches!(text, [.., b'.', _, _, _])
        && text.len() <= 8
        && matches!(
            &text[usize::from(matches!(text[0], b'-' | b'+'))..],
            [b'1'..=b'9', whole @ .., b'.', a, b, c]
                if whole.len() < 3 && [a, b, c].iter().all(|digit| digit.is_ascii_digit())
        )
}

/// A number as people write it. A doubtful mark is the decimal mark if it is `decimal`.
pub(super) fn parse(text: &str, decimal: Decimal) -> Option<Number> {
    let is_wide = |letter| matches!(letter, '！'..='～');
    if !text.is_ascii() && text.contains(is_wide) {
        // East Asian keyboards type full-width forms, which lie at a fixed distance from ASCII.
        let narrow = |c: char| if is_wide(c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
        return parse(&text.chars().map(narrow).collect::<String>(), decimal);
    }
    let mut start = text.find(|letter: char| letter.is_ascii_digit())?;
    let end = text.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    if let Some(before) = text[..start].strip_suffix(['.', ','])
        && !before.ends_with(char::is_alphabetic)
    {
        start -= 1;
    }
    let dress = Dress::of(&text[..start], &text[end..])?;
    let (digits, exponent) = match text[start..end].split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, i32::from(exponent.parse::<i16>().ok()?)),
        None => (&text[start..end], 0),
    };
    let has_mark = digits.contains(['.', ',']);
    let (marks, decimal) = match (fits(digits, '.'), fits(digits, ',')) {
        (false, false) => return None,
        (true, false) => (Marks::Prove(Decimal::Point), Decimal::Point),
        (false, true) => (Marks::Prove(Decimal::Comma), Decimal::Comma),
        _ if !has_mark => (Marks::None, decimal),
        _ => {
            let mark = if digits.contains('.') { Decimal::Point } else { Decimal::Comma };
            let is_scientific = digits.len() < end - start;
            if is_scientific {
                (Marks::Prove(mark), mark)
            } else {
                (Marks::Doubtful(mark), decimal)
            }
        }
    };

    // Scaling by the exponent rounds once, so that 1.1% is exactly the float 0.011.
    let fraction = digits.split_once(mark(decimal)).map_or(0, |(_, fraction)| fraction.len());
    let exponent = i64::from(exponent + dress.power) - fraction as i64;
    let figures = digits.bytes().filter(u8::is_ascii_digit);
    let value = if digits.len() <= 15 && exponent.abs() <= 22 {
        // Both numbers are exact as floats, so their product or quotient is correctly rounded.
        let whole = figures.fold(0, |whole, digit| 10 * whole + i64::from(digit - b'0')) as f64;
        let scale = 10_u128.pow(exponent.unsigned_abs() as u32) as f64;
        if exponent < 0 { whole / scale } else { whole * scale }
    } else {
        let figures: String = figures.map(char::from).collect();
        fast_float2::parse(format!("{figures}e{exponent}")).ok()?
    };
    let groups_thousands = marks == Marks::Prove(decimal)
        && digits.contains(|c| matches!(c, '.' | ',') && c != mark(decimal));
    Some(Number {
        groups_thousands,
        value: if dress.negative { -value } else { value },
        marks,
        percent: dress.percent,
    })
}

pub(super) fn mark(decimal: Decimal) -> char {
    match decimal {
        Decimal::Point => '.',
        Decimal::Comma => ',',
    }
}

/// Whether digits and marks make a number with this decimal mark.
fn fits(digits: &str, decimal: char) -> bool {
    let all_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let Some(thousands) = whole.chars().find(|letter| !letter.is_ascii_digit()) else {
        return all_digits(fraction);
    };
    let mut groups = whole.split(thousands);
    let (first, last) = (groups.next().unwrap_or(""), groups.next_back().unwrap_or(""));
    matches!(thousands, '.' | ',' | ' ' | '\'' | '’' | '\u{a0}' | '\u{202f}' | '\u{2009}')
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && [last, fraction].into_iter().all(all_digits)
        // India groups in twos above the thousands: 12,34,567.
        && groups.all(|group| {
            all_digits(group) && (group.len() == 3 || group.len() == 2 && thousands == ',')
        })
}

/// What stands before and after a number's digits.
#[derive(Default)]
struct Dress {
    negative: bool,
    percent: bool,
    power: i32,
}

impl Dress {
    fn of(before: &str, after: &str) -> Option<Dress> {
        let mut dress = Dress::default();
        let (mut signs, mut opened, mut closed) = (0, 0, 0);
        for (mut rest, is_after) in [(before, false), (after, true)] {
            while let Some(letter) = rest.chars().next() {
                let mut length = letter.len_utf8();
                match letter {
                    '-' | '−' | '–' => (dress.negative, signs) = (true, signs + 1),
                    '+' if !is_after => signs += 1,
                    '(' if !is_after => (dress.negative, opened) = (true, opened + 1),
                    ')' if is_after => closed += 1,
                    '%' if dress.power == 0 => (dress.percent, dress.power) = (true, -2),
                    '.' if is_after && after.len() == 1 => {}
                    '\u{200e}' | '\u{200f}' => {}
                    _ if letter.is_whitespace() => {}
                    _ => {
                        let ends = |next: char| next.is_whitespace() || "-−–+()".contains(next);
                        length = rest.find(ends).unwrap_or(rest.len()).max(length);
                        let word = rest[..length].trim_end_matches('.');
                        match words::magnitude(word) {
                            Some(power) if is_after && dress.power == 0 => dress.power = power,
                            _ if words::is_currency(word) => {}
                            _ => return None,
                        }
                    }
                }
                rest = &rest[length..];
            }
        }
        (opened == closed && signs + opened <= 1).then_some(dress)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn plain_numbers_are_read_as_the_standard_library_reads_them() {
        const LETTERS: [char; 16] =
            ['0', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '9', '.', '-', ':', 'é'];
        let mut state = 1_u64;
        let mut draw = |count: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % count
        };
        for _ in 0..200_000 {
            let kinds = 13 + draw(4);
            let text: String = (0..draw(19)).map(|_| LETTERS[draw(kinds)]).collect();
            let expected = text.parse().ok().map(f64::to_bits);
            assert_eq!(super::plain(text.as_bytes()).map(f64::to_bits), expected, "{text}");
        }
    }
}
