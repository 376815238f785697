//! The formats of the GNU C library's `strftime`. The library's own differ in their flags, and refuse `%y` for most years.

use std::io::Write;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use zengl_vm::module::{Context, Str};
use zengl_vm::{Result, fault};

use super::zone;
use crate::characters::take_number;

const CONVERSIONS: &[u8] = b"aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%";
/// What Rust's own formats can pad to.
const LARGEST_WIDTH: u64 = u16::MAX as u64;

/// `%`, flags, a width, perhaps `E` or `O`, and a letter.
#[derive(Default)]
pub struct Directive {
    /// The last of `-`, `_` and `0`.
    padding: Option<u8>,
    is_upper: bool,
    swaps_case: bool,
    width: usize,
    pub letter: u8,
}

impl Directive {
    /// Takes one off the start of `format`, if one is there.
    pub fn take(format: &mut &[u8]) -> Option<Self> {
        let (mut rest, mut directive) = (format.strip_prefix(b"%")?, Self::default());
        while let [flag @ (b'-' | b'_' | b'0' | b'^' | b'#'), later @ ..] = rest {
            match flag {
                b'^' => directive.is_upper = true,
                b'#' => directive.swaps_case = true,
                _ => directive.padding = Some(*flag),
            }
            rest = later;
        }
        directive.width = take_number(&mut rest).unwrap_or(0).min(LARGEST_WIDTH) as usize;
        let ([b'E' | b'O', letter, later @ ..] | [letter, later @ ..]) = rest else { return None };
        directive.letter = *CONVERSIONS.iter().find(|known| *known == letter)?;
        *format = later;
        Some(directive)
    }

    /// The format that it is short for, if it is.
    pub fn expansion(&self) -> Option<&'static [u8]> {
        Some(match self.letter {
            b'c' => b"%a %b %e %H:%M:%S %Y",
            b'D' | b'x' => b"%m/%d/%y",
            b'F' => b"%Y-%m-%d",
            b'r' => b"%I:%M:%S %p",
            b'R' => b"%H:%M",
            b'T' | b'X' => b"%H:%M:%S",
            _ => return None,
        })
    }

    fn write_number(&self, out: &mut Vec<u8>, n: i64, digits: usize, padding: u8) {
        let width = if self.padding == Some(b'-') { self.width } else { self.width.max(digits) };
        _ = if self.padding.unwrap_or(padding) == b'0' {
            write!(out, "{n:0width$}")
        } else {
            write!(out, "{n:width$}")
        };
    }

    /// Gives the text from `start` on its case and its width.
    fn finish_text(&self, out: &mut Vec<u8>, start: usize) {
        match (self.letter, self.swaps_case) {
            (b'P', _) | (b'p' | b'Z', true) => out[start..].make_ascii_lowercase(),
            (b'a' | b'A' | b'b' | b'B' | b'h', true) => out[start..].make_ascii_uppercase(),
            _ if self.is_upper => out[start..].make_ascii_uppercase(),
            _ => {}
        }
        let fill = if self.padding == Some(b'0') { b'0' } else { b' ' };
        out.splice(start..start, std::iter::repeat_n(fill, self.width.saturating_sub(out.len() - start)));
    }
}

struct Moment<'z> {
    seconds: i64,
    local: DateTime,
    zone: &'z TimeZone,
}

pub fn format<'v>(cx: &mut Context<'v>, format: &[u8], seconds: i64, zone: &TimeZone) -> Result<Str<'v>> {
    let moment = Moment { seconds, local: zone::to_local(zone, seconds)?, zone };
    cx.build_string(|cx, out| moment.write_all(cx, format, out))
}

impl Moment<'_> {
    fn write_all(&self, cx: &Context, mut format: &[u8], out: &mut Vec<u8>) -> Result<()> {
        while let [first, rest @ ..] = format {
            match Directive::take(&mut format) {
                Some(directive) => {
                    cx.poll().and_then(|()| cx.reserve(out, 64 + directive.width))?;
                    self.write(cx, &directive, out)?;
                }
                None => format = cx.append(out, &[*first]).map(|()| rest)?,
            }
        }
        Ok(())
    }

    fn write(&self, cx: &Context, directive: &Directive, out: &mut Vec<u8>) -> Result<()> {
        if let Some((n, digits, padding)) = self.number(directive.letter) {
            directive.write_number(out, n, digits, padding);
            return Ok(());
        }
        let (start, offset) = (out.len(), || self.zone.to_offset_info(zone::nearest_timestamp(self.seconds)));
        match directive.letter {
            _ if let Some(format) = directive.expansion() => self.write_all(cx, format, out)?,
            b'z' => {
                let minutes = i64::from(offset().offset().seconds()) / 60;
                out.push(if minutes < 0 { b'-' } else { b'+' });
                directive.write_number(out, minutes.abs() / 60 * 100 + minutes.abs() % 60, 4, b'0');
                return Ok(());
            }
            b'Z' => out.extend_from_slice(offset().abbreviation().as_bytes()),
            letter => {
                let time = jiff::fmt::strtime::BrokenDownTime::from(self.local);
                time.format([b'%', letter], &mut *out).map_err(|error| fault!("{error}"))?;
            }
        }
        directive.finish_text(out, start);
        Ok(())
    }

    /// The value of a numeric conversion, with its usual digits and padding.
    fn number(&self, letter: u8) -> Option<(i64, usize, u8)> {
        let local = self.local;
        let (year, hour) = (i64::from(local.year()), i64::from(local.hour()));
        let week_from =
            |days_into_week: i8| (i64::from(local.day_of_year()) + 6 - i64::from(days_into_week)) / 7;
        Some(match letter {
            b'C' => (year.div_euclid(100), 2, b'0'),
            b'd' => (local.day().into(), 2, b'0'),
            b'e' => (local.day().into(), 2, b'_'),
            b'g' => (local.iso_week_date().year().rem_euclid(100).into(), 2, b'0'),
            b'G' => (local.iso_week_date().year().into(), 4, b'0'),
            b'H' => (hour, 2, b'0'),
            b'I' => ((hour + 11) % 12 + 1, 2, b'0'),
            b'j' => (local.day_of_year().into(), 3, b'0'),
            b'k' => (hour, 2, b'_'),
            b'l' => ((hour + 11) % 12 + 1, 2, b'_'),
            b'm' => (local.month().into(), 2, b'0'),
            b'M' => (local.minute().into(), 2, b'0'),
            b's' => (self.seconds, 1, b'_'),
            b'S' => (local.second().into(), 2, b'0'),
            b'u' => (local.weekday().to_monday_one_offset().into(), 1, b'0'),
            b'U' => (week_from(local.weekday().to_sunday_zero_offset()), 2, b'0'),
            b'V' => (local.iso_week_date().week().into(), 2, b'0'),
            b'w' => (local.weekday().to_sunday_zero_offset().into(), 1, b'0'),
            b'W' => (week_from(local.weekday().to_monday_zero_offset()), 2, b'0'),
            b'y' => (year.rem_euclid(100), 2, b'0'),
            b'Y' => (year, 4, b'0'),
            _ => return None,
        })
    }
}
