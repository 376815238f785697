//! The functions of `stdio` that take a format.

use std::cell::RefCell;
use std::rc::Rc;

use zengl_vm::module::convert::{Argument, Rest};
use zengl_vm::{Reference, Result, Str, Value, Vm, fault, module_functions};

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
    "scanf" [Writes] => fn scanf(vm, format: &[u8], target: Rest) -> Result<i64> {
        fscanf(vm, Handle::Number(handles::STDIN), format, target)
    }

    /// As `scanf`, from a file.
    /// ```zengl
    /// bltWriteFile('point.txt', '(3, -4.5)');
    /// fscanf(fopen('point.txt', 'r'), '(%d, %f)', &x, &y);
    /// print x + y; // -1.5
    /// ```
    "fscanf" [Writes] => fn fscanf(vm, file: Handle, format: &[u8], target: Rest) -> Result<i64> {
        let format = checked_format(vm, format, target.0)?;
        Reader::with(vm, Some(file), |input| scan::scan(&format, input, target.0))
    }

    /// As `scanf`, from a string. A number is taken as the text that `print` shows.
    /// ```zengl
    /// print sscanf('width=80', '%[^=]=%d', &name, &value); // 2
    /// print name + ' ' + value;                            // width 80
    /// ```
    "sscanf" [Writes] => fn sscanf(vm, text: Value, format: &[u8], target: Rest) -> Result<i64> {
        let format = checked_format(vm, format, target.0)?;
        scan::scan(&format, Text { rest: vm.to_text(text)?.bytes(), vm }, target.0)
    }

    /// The values as text, formatted as C does.
    /// ```zengl
    /// print sprintf('%-5s|%6.2f|%#x', 'pi', 3.14159, 255); // pi   |  3.14|0xff
    /// ```
    "sprintf" [Reads] => fn sprintf(vm, format: &[u8], v: Rest) -> Result<Str> {
        let format = print::Format::of(vm, format)?;
        vm.build_string(|vm, out| format.write(vm, v.0, out))
    }

    /// Writes what `sprintf` gives, and gives its length in bytes.
    /// ```zengl
    /// fprintf(stdout(), '%s has %d items\n', 'cart', 3); // cart has 3 items
    /// ```
    "fprintf" [Reads] => fn fprintf(vm, file: Handle, format: &[u8], v: Rest) -> Result<usize> {
        let text = sprintf(vm, format, v)?;
        handles::write(vm, file, text.bytes()).map(|()| text.len())
    }
}

/// Checks a whole call before any input is read.
#[inline]
fn checked_format(vm: &mut Vm, text: &[u8], targets: &[Value]) -> Result<Rc<scan::Format>> {
    let format = vm
        .state::<RefCell<Cache<scan::Format, 256>>>()
        .borrow_mut()
        .get(text, |text| scan::Format::parse(vm, text))?;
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

struct Text<'a> {
    vm: &'a mut Vm,
    rest: &'a [u8],
}

impl Input for Text<'_> {
    fn unread(&self) -> &[u8] {
        self.rest
    }

    fn consume(&mut self, count: usize) {
        self.rest = &self.rest[count..];
    }

    fn read_more(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn vm_and_unread(&mut self) -> (&mut Vm, &[u8]) {
        (self.vm, self.rest)
    }
}
