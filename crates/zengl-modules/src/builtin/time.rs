//! The functions of `builtin` for dates and waiting.

use std::time::Duration;

use zengl_vm::module::Str;
use zengl_vm::{Result, module_functions};

use crate::clock::{self, clock};
use crate::time::{format, zone};

module_functions! {
    extra_arguments: Ignored;

    /// The Unix time `n` (default: now) in the current time zone, as C's `strftime` gives it: `%` and one of
    /// `aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%`. After the `%`, `-` drops the padding, `_` and `0` choose it, `^` gives
    /// upper case and `#` the other case; a width may follow, and `E` and `O` change nothing.
    /// ```zengl
    /// bltSetTimeZone('UTC');
    /// print bltDate('%F %T, a %A', 1709622489); // 2024-03-05 07:08:09, a Tuesday
    /// ```
    "bltDate" [Reads] => fn(cx, format: &[u8], n: Option<i64>) -> Result<Str> {
        let zone = zone::find(cx, None)?;
        let seconds = n.map_or_else(|| clock::now(cx).map(|now| now.as_second()), Ok)?;
        format::format(cx, format, seconds, &zone)
}

    /// Sets the current time zone, which starts as `TZ` or else the system's, and gives true. `s` is a name in the tz
    /// database, of which zengl carries a copy, an offset such as `'+08:00'`, a POSIX rule such as `'CST-8'`, or `''` for UTC.
    /// ```zengl
    /// bltSetTimeZone('Asia/Shanghai');
    /// print bltDate('%H:%M %z', 0); // 08:00 +0800
    /// ```
    "bltSetTimeZone" [Reads] => fn(cx, s: &[u8]) -> Result<bool> {
        let zone = zone::find(cx, Some(s))?;
        zone::set_current(cx, zone);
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
