//! Calls a C function.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int, c_void};
use std::rc::Rc;

use zengl_vm::module::{Body, Call, Code, Context, ContextMut, Reference, Root, Value, View};
use zengl_vm::{ModuleFunction, Result, fault};

use super::abi::{Frame, Layout};
use super::prototype::{Parameter, Prototype, Scalar};
use super::values::{from_c, to_c};
use crate::within;

/// What a VM keeps from one call to the next.
#[derive(Default)]
pub struct Calls {
    pub errno: Cell<c_int>,
    /// The latest strings that were passed, which C may still point into.
    texts: RefCell<Vec<Vec<u8>>>,
}

/// What must last until C returns.
#[derive(Default)]
struct Loans {
    texts: Vec<Vec<u8>>,
    /// A callback may collect.
    roots: Vec<Root>,
    places: Vec<Place>,
}

/// A `&place`, and the word that C sees in its stead.
struct Place {
    word: Box<Cell<u64>>,
    /// Unless it is `const`.
    written: Option<(Root, Scalar)>,
}

pub fn function(address: usize, prototype: Prototype) -> ModuleFunction {
    let (least, calls) = (prototype.parameters.len(), std::cell::OnceCell::new());
    let name = if prototype.name.is_empty() { "the C function".to_owned() } else { prototype.name.clone() };
    let most = (!prototype.is_variadic).then_some(least);
    let body = move |call: Call| {
        let (mut frame, mut loans) = (Frame::EMPTY, Loans::default());
        let (mut caller, layout) = call.take(|cx, arguments| {
            cx.require_system_access().and_then(|()| cx.flush())?;
            loans.pass_all(cx, &prototype, arguments, &mut frame)
        })?;
        let calls: &Rc<Calls> = calls.get_or_init(|| caller.state());
        let bits = super::callback::serving(&mut caller, || {
            errno::set_errno(errno::Errno(0));
            // SAFETY: the script answers for the prototype.
            let bits = unsafe { frame.call(address, layout, prototype.result.is_some_and(Scalar::is_float)) };
            calls.errno.set(errno::errno().0);
            flush_c_output();
            bits
        })?;
        caller.scope(|cx| {
            let result = receive(cx, prototype.result, bits)?;
            loans.end(cx, calls).map(|()| cx.root(result))
        })
    };
    ModuleFunction::new(&name, least, most, Body::Reenters(Code::Shared(Rc::new(body))))
}

#[inline(always)]
fn receive<'v>(cx: &mut Context<'v>, kind: Option<Scalar>, bits: u64) -> Result<Value<'v>> {
    match kind {
        None => Ok(Value::NULL),
        Some(Scalar::Pointer { is_text: true, .. }) if bits != 0 => {
            // SAFETY: the script answers for the prototype.
            let text = unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(bits as usize)) };
            Ok(cx.new_string(text.to_bytes())?.into())
        }
        Some(kind) => from_c(cx, kind, bits),
    }
}

/// What C has printed comes before what the script prints next.
#[inline(always)]
fn flush_c_output() {
    unsafe extern "C" {
        #[cfg_attr(not(target_os = "linux"), link_name = "__stdoutp")]
        static stdout: *mut c_void;
        fn fflush(stream: *mut c_void) -> c_int;
        #[cfg(target_os = "linux")]
        fn __fpending(stream: *mut c_void) -> usize;
    }
    // SAFETY: these are the C library's own declarations.
    unsafe {
        #[cfg(target_os = "linux")]
        if __fpending(stdout) == 0 {
            return;
        }
        fflush(stdout);
    }
}

impl Loans {
    #[inline(always)]
    fn pass_all<'v>(
        &mut self,
        cx: &Context<'v>,
        prototype: &Prototype,
        arguments: &[Value<'v>],
        frame: &mut Frame,
    ) -> Result<Layout> {
        let (wanted, given, mut layout) = (prototype.parameters.len(), arguments.len(), prototype.layout);
        if given < wanted || (given > wanted && !prototype.is_variadic) {
            let (least, plural) =
                (if prototype.is_variadic { "at least " } else { "" }, if wanted == 1 { "" } else { "s" });
            return Err(fault!("it takes {least}{wanted} argument{plural}, and the call has {given}"));
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let parameter =
                prototype.parameters.get(index).copied().map_or_else(|| by_kind(argument, &mut layout), Ok);
            let passed = parameter.and_then(|parameter| {
                self.pass(cx, parameter, argument).map(|bits| *frame.at(parameter.slot) = bits)
            });
            passed.map_err(|fault| within(fault, &format!("argument {}", index + 1)))?;
        }
        Ok(layout)
    }

    #[inline(always)]
    fn pass<'v>(&mut self, cx: &Context<'v>, parameter: Parameter, argument: Value<'v>) -> Result<u64> {
        match (parameter.kind, argument.as_reference()) {
            (Scalar::Pointer { to_const, .. }, Some(place)) => {
                self.pass_place(cx, parameter.target, to_const, place)
            }
            (kind, _) => self.pass_value(cx, kind, argument.read()?),
        }
    }

    #[inline(always)]
    fn pass_value<'v>(&mut self, cx: &Context<'v>, kind: Scalar, value: Value<'v>) -> Result<u64> {
        match (kind, value.as_str()) {
            (Scalar::Pointer { to_const: true, .. }, Some(text)) => {
                let mut copy = cx.with_room(text.len() + 1)?;
                copy.extend_from_slice(text.bytes());
                copy.push(0);
                Ok(self.texts.push_mut(copy).as_ptr().expose_provenance() as u64)
            }
            (Scalar::Pointer { .. }, None) => {
                self.roots.push(cx.root(value));
                to_c(kind, value)
            }
            _ => to_c(kind, value),
        }
    }

    fn pass_place<'v>(
        &mut self,
        cx: &Context<'v>,
        target: Option<Scalar>,
        is_const: bool,
        place: Reference<'v>,
    ) -> Result<u64> {
        let target = target.ok_or_else(|| {
            fault!("`&` needs a pointer to a number or to a pointer; for a struct, pass its own pointer")
        })?;
        let word = Box::new(Cell::new(self.pass_value(cx, target, Value::from(place).read()?)?));
        let place =
            self.places.push_mut(Place { word, written: (!is_const).then(|| (cx.root(place), target)) });
        Ok(place.word.as_ptr().expose_provenance() as u64)
    }

    #[inline(always)]
    fn end(&mut self, cx: &mut ContextMut, calls: &Calls) -> Result<()> {
        if !self.texts.is_empty() {
            calls.texts.replace(std::mem::take(&mut self.texts));
        }
        for place in &self.places {
            if let Some((reference, kind)) = &place.written {
                let value = from_c(cx, *kind, place.word.get())?;
                reference.get_as::<Reference>(cx)?.store(cx, value)?;
            }
        }
        Ok(())
    }
}

/// The parameter that one of the variable arguments stands for.
fn by_kind(argument: Value, layout: &mut Layout) -> Result<Parameter> {
    let kind = match argument.view() {
        View::Bool(_) | View::Int(_) => Scalar::Signed { bits: 64 },
        View::Float(_) => Scalar::Double,
        View::Reference(_) => {
            return Err(fault!(
                "`&` has no type among variable arguments; name the parameter in the prototype"
            ));
        }
        _ => Scalar::Pointer { to_const: true, is_text: false },
    };
    let slot = layout.next(kind.is_float()).ok_or_else(|| fault!("there are too many arguments"))?;
    Ok(Parameter { kind, target: None, slot })
}
