//! Calls of values and of methods, whatever they turn out to call.

use super::threaded::Cursor;
use crate::code::{Callable, Code, Lookup, Op};
use crate::{Result, Value, Vm};

pub(super) enum Progress {
    /// A script's function is to run from here.
    Entered(Cursor),
    /// A module function has given this.
    Returned(Value),
}

impl Vm {
    /// Makes the call at `at`, and records its target.
    pub(super) fn call_dynamic(&mut self, at: Cursor, code: &Code, op: &Op) -> Result<Progress> {
        let Op::CallDynamic { lookup, subject, first, count, site, .. } = *op else {
            unreachable!("it is a call")
        };
        let (subject, site) = (at.get(subject), &code.call_sites[site as usize]);
        let resolved = self.resolve(lookup, subject)?;
        if let (Lookup::Method(..), Some(object)) = (lookup, subject.as_object()) {
            site.note_host_method(object, resolved.callable);
        }
        if !site.is_megamorphic() {
            let field = match (lookup, subject.as_table()) {
                (Lookup::Method(name, _), Some(table)) if resolved.is_field => {
                    table.find_slot(self.string_constant(name)?)
                }
                _ => None,
            };
            site.note(lookup, subject, resolved, field);
        }
        let (first, count) = (first + u32::from(resolved.is_field), count - u32::from(resolved.is_field));
        match resolved.callable {
            Callable::Script(function) => {
                let callee = self.code(function)?;
                let start = self.descend(at, callee, at.arguments(first, count))?;
                if let Some(closure) = resolved.function.filter(|_| !callee.captures.is_empty()) {
                    start.set(callee.arity(), closure.into());
                }
                Ok(Progress::Entered(start))
            }
            // SAFETY: it lasts as long as the program stays loaded.
            Callable::Module(function) => {
                self.call_from_frame(at, unsafe { function.as_ref() }, first, count).map(Progress::Returned)
            }
        }
    }

    /// The same for native code, which has the subject and then the arguments in `values`.
    ///
    /// # Safety
    /// The VM is running.
    pub(crate) unsafe fn call_dynamic_from_outside(
        &mut self,
        lookup: Lookup,
        values: &[Value],
    ) -> Result<Value> {
        let resolved = self.resolve(lookup, values[0])?;
        let arguments = &values[1 + usize::from(resolved.is_field)..];
        match resolved.callable {
            Callable::Script(function) => unsafe {
                self.interpret_closure(function, resolved.function, arguments)
            },
            // SAFETY: as above.
            Callable::Module(function) => self.call_from_script(unsafe { function.as_ref() }, arguments),
        }
    }
}
