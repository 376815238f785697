//! The module `time`.

pub mod format;
mod parse;
pub mod zone;

use jiff::Span;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use zengl_vm::module::{Array, Context, Str, Value};
use zengl_vm::{Fault, Module, Result, fault, module, module_functions};

use crate::brief;
use crate::options::{Options, record, unless_null};

pub const MODULE: Module = module!(
    "time",
    "Dates and times.

A time is an integer of Unix seconds, as `osTime` and `fileInfo` give them. Formats are those of `bltDate`. A `zone` is a name
such as `'Europe/Paris'` or an offset such as `'+08:00'`; without one, it is the current zone (see `bltSetTimeZone`). A local time
that summer time skips is moved forward by the gap, and one that it repeats is the first.",
    [FUNCTIONS]
);

const PARTS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "weekday"];
const UNITS: [&str; 7] = ["years", "months", "weeks", "days", "hours", "minutes", "seconds"];

module_functions! {
    extra_arguments: Refused;

    /// The time that `s` names. Without a format, or with null, it reads RFC 3339, `2024-03-05`, `2024-03-05 07:08[:09]` and
    /// RFC 2822. An offset in `s` overrules `zone`. A format needs the year; what else it lacks is the earliest.
    /// ```zengl
    /// print timeParse('2024-03-05T08:08:09+01:00');      // 1709622489
    /// print timeParse('05/03/2024', '%d/%m/%Y', 'UTC'); // 1709596800
    /// ```
    "timeParse" [Reads] => fn(cx, s: Str, format: Option<Value>, zone: Option<Value>) -> Result<i64> {
        let (text, zone) = (s.bytes().trim_ascii(), find_zone(cx, zone)?);
        let parsed = match unless_null::<Str>(format, "format")? {
            None => parse::standard(text, &zone),
            Some(format) => {
                cx.check_memory(format.len().saturating_mul(10))?;
                let shown = brief(cx, format.into())?;
                parse::with_format(text, format.bytes(), &zone).map_err(|error| format!("with the format {shown}, {error}"))
            }
        };
        parsed.or_else(|why| Err(fault!("cannot read {} as a time: {why}", brief(cx, s.into())?)))
    }

    /// The text for a time.
    /// ```zengl
    /// print timeFormat(1709622489, '%a %-d %B, %H:%M', 'Asia/Shanghai'); // Tue 5 March, 15:08
    /// ```
    "timeFormat" [Reads] => fn(cx, t: Value, format: &[u8], zone: Option<Value>) -> Result<Str> {
        let zone = find_zone(cx, zone)?;
        format::format(cx, format, seconds(t)?, &zone)
    }

    /// A map of `year`, `month`, `day`, `hour`, `minute`, `second` and `weekday`, which is 1 for Monday.
    /// ```zengl
    /// print timeParts(1709622489, 'UTC')['weekday']; // 2
    /// ```
    "timeParts" [Reads] => fn(cx, t: Value, zone: Option<Value>) -> Result<Array> {
        let local = zone::to_local(&find_zone(cx, zone)?, seconds(t)?)?;
        let small = [local.month(), local.day(), local.hour(), local.minute(), local.second(), local.weekday().to_monday_one_offset()];
        let values = std::iter::once(local.year()).chain(small.map(i16::from)).map(|n| Value::int(n.into()));
        record(cx, &PARTS.into_iter().zip(values).collect::<Vec<_>>())
    }

    /// The time with those parts. Only `year` is needed, and `weekday` is ignored. A date that does not exist is an error.
    /// ```zengl
    /// print timeFormat(timeMake({year: 2024, month: 3}), '%F %R'); // 2024-03-01 00:00
    /// ```
    "timeMake" [Reads] => fn(cx, parts: Array, zone: Option<Value>) -> Result<i64> {
        let parts = Options::named(cx, "parts", Some(parts.into()), &PARTS)?;
        let year = narrow(parts.get("year")?.ok_or_else(|| fault!("`parts` has no `year`"))?, "year")?;
        let part = |name, least| narrow(parts.get(name)?.unwrap_or(least), name);
        let local = DateTime::new(year, part("month", 1)?, part("day", 1)?, part("hour", 0)?, part("minute", 0)?, part("second", 0)?, 0);
        Ok(zone::to_seconds(&find_zone(cx, zone)?, local.map_err(no_such_time)?))
    }

    /// The time that is `span` later: a map of any of `years`, `months`, `weeks`, `days`, `hours`, `minutes` and `seconds`,
    /// which may be negative. Days and larger units keep the time of day. A month from 31 January is the end of February.
    /// ```zengl
    /// print timeFormat(timeAdd(timeParse('2024-01-31'), {months: 1}), '%F'); // 2024-02-29
    /// ```
    "timeAdd" [Reads] => fn(cx, t: Value, span: Array, zone: Option<Value>) -> Result<i64> {
        let (span, zone) = (Options::named(cx, "span", Some(span.into()), &UNITS)?, find_zone(cx, zone)?);
        let total = |units: &[(&str, i64)]| {
            units.iter().try_fold(0_i64, |sum, &(name, size)| {
                Ok::<_, Fault>(sum.saturating_add(span.get::<i64>(name)?.unwrap_or(0).saturating_mul(size)))
            })
        };
        let (months, days) = (total(&[("years", 12), ("months", 1)])?, total(&[("weeks", 7), ("days", 1)])?);
        let mut time = seconds(t)?;
        if (months, days) != (0, 0) {
            // One span cannot go both ways.
            let local = zone::to_local(&zone, time)?;
            let later = Span::new().try_months(months).and_then(|months| local.checked_add(months));
            let later = later.and_then(|later| later.checked_add(Span::new().try_days(days)?));
            time = zone::to_seconds(&zone, later.map_err(no_such_time)?);
        }
        let time = time.saturating_add(total(&[("hours", 3600), ("minutes", 60), ("seconds", 1)])?);
        zone::to_local(&zone, time).map(|_| time)
    }
}

fn find_zone<'v>(cx: &mut Context<'v>, name: Option<Value<'v>>) -> Result<TimeZone> {
    zone::find(cx, unless_null(name, "zone")?)
}

/// Null is refused, since a missing time would pass for 1970.
fn seconds(time: Value) -> Result<i64> {
    let whole = time.as_float().filter(|x| x.is_finite()).map(|x| x.floor() as i64).or(time.as_int());
    whole
        .filter(|_| !time.is_null())
        .ok_or_else(|| zengl_vm::module::wrong_type("t", "a number of seconds", time))
}

fn narrow<T: TryFrom<i64>>(n: i64, name: &str) -> Result<T> {
    n.try_into().map_err(|_| fault!("there is no such time: `{name}` cannot be {n}"))
}

fn no_such_time(error: jiff::Error) -> Fault {
    fault!("there is no such time: {error}")
}
