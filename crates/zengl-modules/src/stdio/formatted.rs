//! The functions of `stdio` that take a format.

use std::cell::RefCell;
use std::rc::Rc;

use zengl_vm::module::{Argument, Context, ContextMut, Reference, Rest, Str, Value};
use zengl_vm::{Result, fault, module_functions};

use super::Reader;
use super::handles::{self, Handle};
use crate::cache::Cache;
use crate::print;
use crate::scan::{self, Input};

module_functions! {
    extra_arguments: Refused;

    /// Reads standard input as C does. Each target is a reference, such as `&n`. Gives the number of
    /// assignments, or -1 when the input ends before the first conversion is complete.
    /// ```zengl
    /// while(scanf('%d', &n) == 1) sum += n; endwhile
    /// print sum; // 0
    /// ```
    "scanf" [Writes] => fn(cx, format: &[u8], target: Rest) -> Result<i64> {
        scan_file(cx, Handle::Number(handles::STDIN), format, target.0)
    }

    /// As `scanf`, from a file.
    /// ```zengl
    /// bltWriteFile('point.txt', '(3, -4.5)');
    /// fscanf(fopen('point.txt', 'r'), '(%d, %f)', &x, &y);
    /// print x + y; // -1.5
    /// ```
    "fscanf" [Writes] => fn(cx, file: Handle, format: &[u8], target: Rest) -> Result<i64> {
        scan_file(cx, file, format, target.0)
    }

    /// As `scanf`, from a string. A number is taken as the text that `print` shows.
    /// ```zengl
    /// print sscanf('width=80', '%[^=]=%d', &name, &value); // 2
    /// print name + ' ' + value;                            // width 80
    /// ```
    "sscanf" [Writes] => fn(cx, text: Value, format: &[u8], target: Rest) -> Result<i64> {
        let format = checked_format(cx, format, target.0)?;
        scan::scan(&format, Text { rest: cx.to_text(text)?.bytes(), cx }, target.0)
    }

    /// The values as text, formatted as C does.
    /// ```zengl
    /// print sprintf('%-5s|%6.2f|%#x', 'pi', 3.14159, 255); // pi   |  3.14|0xff
    /// ```
    "sprintf" [Reads, Format] => fn(cx, format: &[u8], v: Rest) -> Result<Str> {
        print::format(cx, format, v.0)
    }

    /// Writes what `sprintf` gives, and gives its length in bytes.
    /// ```zengl
    /// fprintf(stdout(), '%s has %d items\n', 'cart', 3); // cart has 3 items
    /// ```
    "fprintf" [Reads] => fn(cx, file: Handle, format: &[u8], v: Rest) -> Result<usize> {
        let text = print::format(cx, format, v.0)?;
        handles::write(cx, file, text.bytes()).map(|()| text.len())
    }
}

#[inline]
fn scan_file<'v>(
    cx: &mut ContextMut<'v>,
    file: Handle<'v>,
    format: &[u8],
    targets: &[Value<'v>],
) -> Result<i64> {
    let format = checked_format(cx, format, targets)?;
    Reader::with(cx, Some(file), |input| scan::scan(&format, input, targets))
}

/// Checks a whole call before any input is read.
#[inline]
fn checked_format<'v>(cx: &mut Context<'v>, text: &[u8], targets: &[Value<'v>]) -> Result<Rc<scan::Format>> {
    let format = cx
        .state::<RefCell<Cache<scan::Format, 256>>>()
        .borrow_mut()
        .get(text, |text| scan::Format::parse(cx, text))?;
    if targets.len() < format.targets {
        return Err(fault!(
            "the format needs {} targets, and the call has {}",
            format.targets,
            targets.len()
        ));
    }
    targets.iter().try_for_each(|&target| Reference::check(target, "target").map(drop))?;
    Ok(format)
}

struct Text<'a, 'v> {
    cx: &'a mut ContextMut<'v>,
    rest: &'a [u8],
}

impl<'v> Input<'v> for Text<'_, 'v> {
    fn unread(&self) -> &[u8] {
        self.rest
    }

    fn consume(&mut self, count: usize) {
        self.rest = &self.rest[count..];
    }

    fn read_more(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn context_and_unread(&mut self) -> (&mut ContextMut<'v>, &[u8]) {
        (self.cx, self.rest)
    }
}
