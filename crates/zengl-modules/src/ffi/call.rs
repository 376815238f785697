//! Calls a C function.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use zengl_vm::module::{
    Body, CFunction, CType, Call, Code, Context, ContextMut, Reference, Root, Value, View,
};
use zengl_vm::{ModuleFunction, Result, fault};

use super::abi::{Frame, Layout};
use super::prototype::{Parameter, Prototype};
use super::runtime::{errno_place, flush_c_output};
use super::values::{from_c, to_c};
use crate::within;

/// The latest strings that were passed, which C may still point into.
#[derive(Default)]
struct LatestTexts(RefCell<Vec<Vec<u8>>>);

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
    written: Option<(Root, CType)>,
}

pub fn function(cx: &mut Context, address: usize, prototype: Prototype) -> ModuleFunction {
    let (least, errno) = (prototype.parameters.len(), errno_place());
    let name = if prototype.name.is_empty() { "the C function".to_owned() } else { prototype.name.clone() };
    let most = (!prototype.is_variadic).then_some(least);
    let parameters = prototype.parameters.iter().map(|parameter| parameter.kind).collect();
    // SAFETY: the script answers for the prototype, and a VM stays on its thread.
    let intrinsic = most.map(|_| unsafe {
        cx.declare_c_function(CFunction { address, parameters, result: prototype.result, errno })
    });
    cx.share_output_with_c(flush_c_output);
    let body = move |call: Call| {
        let (mut frame, mut loans) = (Frame::EMPTY, Loans::default());
        let (mut caller, layout) = call.take(|cx, arguments| {
            cx.prepare_for_c()?;
            loans.pass_all(cx, &prototype, arguments, &mut frame)
        })?;
        // SAFETY: as above.
        let (bits, left) = super::callback::serving(&mut caller, || unsafe {
            *errno = 0;
            (frame.call(address, layout, prototype.result.is_some_and(CType::is_float)), *errno)
        })?;
        caller.scope(|cx| {
            *cx.c_errno() = left;
            let result = receive(cx, prototype.result, bits)?;
            loans.end(cx).map(|()| cx.root(result))
        })
    };
    ModuleFunction {
        intrinsic,
        ..ModuleFunction::new(&name, least, most, Body::Reenters(Code::Shared(Rc::new(body))))
    }
}

#[inline(always)]
fn receive<'v>(cx: &mut Context<'v>, kind: Option<CType>, bits: u64) -> Result<Value<'v>> {
    match kind {
        None => Ok(Value::NULL),
        // SAFETY: the script answers for the prototype.
        Some(CType::Pointer { is_text: true, .. }) => unsafe { cx.copy_c_string(bits as usize) },
        Some(kind) => from_c(cx, kind, bits),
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
            (CType::Pointer { to_const, .. }, Some(place)) => {
                self.pass_place(cx, parameter.target, to_const, place)
            }
            (kind, _) => self.pass_value(cx, kind, argument.read()?),
        }
    }

    #[inline(always)]
    fn pass_value<'v>(&mut self, cx: &Context<'v>, kind: CType, value: Value<'v>) -> Result<u64> {
        match (kind, value.as_str()) {
            (CType::Pointer { to_const: true, .. }, Some(text)) => {
                let mut copy = cx.with_room(text.len() + 1)?;
                copy.extend_from_slice(text.bytes());
                copy.push(0);
                Ok(self.texts.push_mut(copy).as_ptr().expose_provenance() as u64)
            }
            (CType::Pointer { .. }, None) => {
                self.roots.push(cx.root(value));
                to_c(kind, value)
            }
            _ => to_c(kind, value),
        }
    }

    fn pass_place<'v>(
        &mut self,
        cx: &Context<'v>,
        target: Option<CType>,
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
    fn end(&mut self, cx: &mut ContextMut) -> Result<()> {
        if !self.texts.is_empty() {
            cx.state::<LatestTexts>().0.replace(std::mem::take(&mut self.texts));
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
        View::Bool(_) | View::Int(_) => CType::Signed { bits: 64 },
        View::Float(_) => CType::Double,
        View::Reference(_) => {
            return Err(fault!(
                "`&` has no type among variable arguments; name the parameter in the prototype"
            ));
        }
        _ => CType::Pointer { to_const: true, is_text: false },
    };
    let slot = layout.next_variable(kind).ok_or_else(|| fault!("there are too many arguments"))?;
    Ok(Parameter { kind, target: None, slot })
}
