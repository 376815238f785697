//! Reads dates and times.

use jiff::fmt::rfc2822::DateTimeParser;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;

use super::format::Directive;
use super::zone::{at_offset, to_seconds};

/// The Unix seconds of a text in one of the standard forms, or why there are none.
pub fn standard(text: &[u8], zone: &TimeZone) -> Result<i64, String> {
    if let [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-', ..] = text {
        let pieces = Pieces::parse(text).map_err(|error| error.to_string())?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        return Ok(
            match (pieces.to_numeric_offset(), pieces.to_time_zone().map_err(|error| error.to_string())?) {
                (Some(offset), _) => at_offset(offset, local),
                (None, named) => to_seconds(named.as_ref().unwrap_or(zone), local),
            },
        );
    }
    let time = DateTimeParser::new().parse_timestamp(text).map_err(|error| match text {
        [_, _, _, b',', ..] => format!("{error}; for another form than RFC 2822, give a format"),
        _ => "give a format, such as '%d/%m/%Y' or '%m/%d/%Y'".to_owned(),
    })?;
    Ok(time.as_second())
}

pub fn with_format(text: &[u8], format: &[u8], zone: &TimeZone) -> Result<i64, jiff::Error> {
    let parse = |offset| BrokenDownTime::parse(for_library(format, offset), text);
    let mut time = parse(b"%z").or_else(|error| parse(b"%:z").map_err(|_| error))?;
    if let Some(moment) = time.timestamp() {
        return Ok(moment.as_second());
    }
    let weeks = time.iso_week().or(time.sunday_based_week()).or(time.monday_based_week());
    if weeks.is_none() && time.day_of_year().is_none() && time.day().is_none() {
        time.set_month(time.month().or(Some(1)))?;
        time.set_day(Some(1))?;
    }
    let local = time.to_datetime()?;
    Ok(match (time.offset(), time.iana_time_zone()) {
        (Some(offset), _) => at_offset(offset, local),
        (None, Some(name)) => to_seconds(&TimeZone::get(name)?, local),
        (None, None) => to_seconds(zone, local),
    })
}

/// The same format in the library's terms. Reading needs no flags. It has two conversions for an offset, where C has one.
fn for_library(mut format: &[u8], offset: &[u8]) -> Vec<u8> {
    let mut translated = Vec::new();
    while let [first, rest @ ..] = format {
        match Directive::take(&mut format) {
            Some(directive) if let Some(expansion) = directive.expansion() => translated.extend(expansion),
            Some(Directive { letter: b'Z', .. }) => translated.extend(b"%Q"),
            Some(Directive { letter: b'z', .. }) => translated.extend(offset),
            Some(Directive { letter, .. }) => translated.extend([b'%', letter]),
            None => {
                translated.push(*first);
                format = rest;
            }
        }
    }
    translated
}
