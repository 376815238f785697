//! Time zones, and the way between Unix seconds and the clock on the wall.
//!
//! The library's timestamps end a day before the year 9999 does, so only offsets are asked of them.

use std::cell::RefCell;

use jiff::civil::{DateTime, datetime};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use zengl_vm::module::Context;
use zengl_vm::{Result, fault};

const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

/// `None` until it is first needed.
type Current = RefCell<Option<TimeZone>>;

/// The zone of that name, or else the current one.
pub fn find(cx: &mut Context, name: Option<&[u8]>) -> Result<TimeZone> {
    if let Some(name) = name {
        crate::check_quotable(cx, name)?;
        return by_name(&String::from_utf8_lossy(name));
    }
    let current = cx.state::<Current>();
    let zone = current.take().map_or_else(of_system, Ok)?;
    current.replace(Some(zone.clone()));
    Ok(zone)
}

pub fn set_current(cx: &mut Context, zone: TimeZone) {
    cx.state::<Current>().replace(Some(zone));
}

fn of_system() -> Result<TimeZone> {
    match (TimeZone::try_system(), std::env::var("TZ")) {
        (Ok(zone), _) => Ok(zone),
        (Err(_), Ok(name)) if !name.ends_with("/localtime") => {
            by_name(&name).map_err(|fault| crate::within(fault, "TZ"))
        }
        (Err(_), _) => Ok(TimeZone::UTC),
    }
}

fn by_name(name: &str) -> Result<TimeZone> {
    if matches!(name, "" | "UTC" | "Z") {
        return Ok(TimeZone::UTC);
    }
    let offset =
        || jiff::fmt::strtime::parse(if name.contains(':') { "%:z" } else { "%z" }, name).ok()?.offset();
    TimeZone::get(name)
        .or_else(|_| TimeZone::posix(name))
        // For a rule that does not say when summer time starts and ends, the C library assumes this.
        .or_else(|_| TimeZone::posix(&format!("{name},M3.2.0,M11.1.0")))
        .ok()
        .or_else(|| offset().map(TimeZone::fixed))
        .ok_or_else(|| fault!("`{name}` is not a time zone, such as 'Asia/Shanghai', '+08:00' or 'CST-8'"))
}

/// The moment that settles the offset at `seconds`.
pub fn nearest_timestamp(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or(if seconds < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

pub fn to_local(zone: &TimeZone, seconds: i64) -> Result<DateTime> {
    let offset = zone.to_offset(nearest_timestamp(seconds)).seconds();
    let local = EPOCH.checked_add(SignedDuration::from_secs(seconds.saturating_add(offset.into())));
    local.map_err(|_| fault!("the time {seconds} is outside the years -9999 to 9999"))
}

/// A skipped time is as much later as the gap is long, and a repeated one is the first.
pub fn to_seconds(zone: &TimeZone, local: DateTime) -> i64 {
    let (AmbiguousOffset::Unambiguous { offset }
    | AmbiguousOffset::Gap { before: offset, .. }
    | AmbiguousOffset::Fold { before: offset, .. }) = zone.to_ambiguous_timestamp(local).offset();
    at_offset(offset, local)
}

/// A part of a second is dropped.
pub fn at_offset(offset: Offset, local: DateTime) -> i64 {
    let whole = local - SignedDuration::from_nanos(local.subsec_nanosecond().into());
    whole.duration_since(EPOCH).as_secs() - i64::from(offset.seconds())
}
