//! The functions of `builtin` for dates and waiting.

use std::cell::RefCell;
use std::time::Duration;

use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::{Timestamp, tz::TimeZone};
use zengl_vm::module::Str;
use zengl_vm::{Result, fault, module_functions};

use crate::clock::{self, clock};

/// `None` until it is first needed.
type CurrentZone = RefCell<Option<TimeZone>>;

const CONVERSIONS: &[u8] = b"aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%";

module_functions! {
    extra_arguments: Ignored;

    /// The Unix time `n` (default: now) in the current time zone, as C's `strftime` gives it: `%` and one of
    /// `aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%`. `%-d` and the like drop the padding.
    /// ```zengl
    /// bltSetTimeZone('UTC');
    /// print bltDate('%F %T, a %A', 1709622489); // 2024-03-05 07:08:09, a Tuesday
    /// ```
    "bltDate" [Reads] => fn(cx, format: &[u8], n: Option<i64>) -> Result<Str> {
        let moment = match n {
            Some(n) => Timestamp::from_second(n),
            None => Ok(clock::now(cx)?),
        };
        let moment = moment.map_err(|_| fault!("the time is outside the years -9999 to 9999"))?;
        let zone = cx.state::<CurrentZone>().borrow_mut().get_or_insert_with(TimeZone::system).clone();
        let time = BrokenDownTime::from(&jiff::ZonedDateTime::new(moment, zone));
        let (config, mut rest) = (Config::new().custom(PosixCustom::new()), format);
        cx.build_string(|cx, out| {
            while !rest.is_empty() {
                cx.poll().and_then(|()| cx.reserve(out, 64))?;
                // The library knows more conversions than C does; those must stay as they are written.
                let length = match rest {
                    [b'%', letter, ..] if CONVERSIONS.contains(letter) => 2,
                    [b'%', b'-', letter, ..] if CONVERSIONS.contains(letter) => 3,
                    _ => 1,
                };
                let (piece, later) = rest.split_at(length);
                let piece = if piece == b"%C" { b"%02C" } else { piece };
                match piece {
                    [literal] => out.push(*literal),
                    _ => time.format_with_config(&config, piece, &mut *out).map_err(|error| fault!("{error}"))?,
                }
                rest = later;
            }
            Ok(())
        })
    }

    /// Sets the current time zone, which starts as `TZ` or else the system's, and gives 1. `s` is a name in the tz
    /// database, of which zengl carries a copy, a POSIX rule such as `'CST-8'`, or `''` for UTC.
    /// ```zengl
    /// bltSetTimeZone('Asia/Shanghai');
    /// print bltDate('%H:%M %z', 0); // 08:00 +0800
    /// ```
    "bltSetTimeZone" [Reads] => fn(cx, s: &[u8]) -> Result<bool> {
        crate::check_quotable(cx, s)?;
        let name = String::from_utf8_lossy(if s.is_empty() { b"UTC" } else { s });
        let zone = TimeZone::get(&name).or_else(|_| TimeZone::posix(&name));
        let zone = zone.map_err(|_| fault!("`{name}` is not a time zone, such as 'Asia/Shanghai' or 'CST-8'"))?;
        cx.state::<CurrentZone>().replace(Some(zone));
        Ok(true)
    }

    /// Flushes standard output and waits `x` seconds.
    /// ```zengl
    /// start = osClock();
    /// bltSleep(0.01);
    /// print osClock() - start >= 0.01; // 1
    /// ```
    "bltSleep" [Reads] => fn(cx, x: f64) -> Result<()> {
        cx.flush()?;
        let wanted = Duration::try_from_secs_f64(x.max(0.0)).unwrap_or(Duration::MAX);
        clock(cx)?.sleep(wanted, &cx.interrupter());
        cx.poll()
    }
}
