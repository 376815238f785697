//! Makes module functions of closures.

use std::cell::RefCell;
use std::rc::Rc;

use smallvec::SmallVec;
use zengl_vm::module::{Body, Call, Caller, Code, Root};
use zengl_vm::{Fault, ModuleFunction, fault};

use super::parameters::Parameter;
use crate::convert::{Allowance, export, for_each_arity};
use crate::{Context, Error, Incoming, IntoScript, Reference, Result, Value, Vm, raw};

/// What a host function may give: an [`IntoScript`] type, or a `Result` of one, whose error becomes a run-time error of
/// the script.
pub trait HostResult {
    #[doc(hidden)]
    fn finish<'v>(self, cx: &mut raw::Context<'v>) -> raw::Result<raw::Value<'v>>;
}

/// A `FnMut` of up to eight parameters that gives a [`HostResult`]. A parameter is a [`FromScript`](crate::FromScript) type,
/// `&str`, `Option<&str>`, `&[u8]`, or `&T` for a host object. A call may leave out `Option`s at the end.
pub trait HostFunction<Parameters>: 'static {
    /// The first `implied` arguments are not written in a call.
    #[doc(hidden)]
    fn declare(self, name: &str, implied: usize) -> ModuleFunction;
}

/// As [`HostFunction`], but a `Fn` whose first parameter is `&mut Context`.
pub trait ContextFunction<Parameters>: 'static {
    #[doc(hidden)]
    fn declare(self, name: &str, implied: usize) -> ModuleFunction;
}

impl<T: IntoScript> HostResult for T {
    #[inline(always)]
    fn finish<'v>(self, cx: &mut raw::Context<'v>) -> raw::Result<raw::Value<'v>> {
        export(cx, &self)
    }
}

impl<T: IntoScript, E: Into<Box<dyn std::error::Error>>> HostResult for Result<T, E> {
    #[inline(always)]
    fn finish<'v>(self, cx: &mut raw::Context<'v>) -> raw::Result<raw::Value<'v>> {
        export(cx, &self.map_err(|error| Error::fault_from_host(error.into()))?)
    }
}

/// The arguments of a function that takes any, in the form that its host wants.
#[doc(hidden)]
pub trait Gathered: Default {
    /// Takes the next, and its place if the script has written `&`.
    fn add(&mut self, argument: Incoming, place: Option<Reference>) -> Result<()>;
}

#[derive(Default)]
pub struct Values<const KEEPS_REFERENCES: bool>(pub SmallVec<Value, 8>);

impl<const KEEPS_REFERENCES: bool> Gathered for Values<KEEPS_REFERENCES> {
    #[inline]
    fn add(&mut self, argument: Incoming, place: Option<Reference>) -> Result<()> {
        let kept = place.filter(|_| KEEPS_REFERENCES).map(Value::Reference);
        kept.map_or_else(|| argument.get(), Ok).map(|value| self.0.push(value))
    }
}

pub fn variadic<All: Gathered, R: HostResult>(
    name: &str,
    function: impl Fn(&mut Context, &All) -> R + 'static,
) -> ModuleFunction {
    let body = move |call: Call| {
        let mut all = All::default();
        let (caller, ()) = call.take(|cx, arguments| {
            let allowance = &Allowance::new(cx);
            for &argument in arguments {
                let added = match argument.as_reference() {
                    None => all.add(Incoming::new(allowance, argument), None),
                    Some(_) => {
                        let held = Incoming::new(allowance, argument.read()?);
                        Incoming::new(allowance, argument).get().and_then(|place| all.add(held, Some(place)))
                    }
                };
                added.map_err(Error::into_fault)?;
            }
            Ok(())
        })?;
        with_context(caller, |context| function(context, &all))
    };
    ModuleFunction::new(name, 0, None, Body::Reenters(Code::Shared(Rc::new(body))))
}

#[inline(always)]
fn with_context<R: HostResult>(
    mut caller: Caller,
    function: impl FnOnce(&mut Context) -> R,
) -> raw::Result<Root> {
    let result = function(&mut Vm(caller.reborrow()));
    caller.scope(|cx| result.finish(cx).map(|value| cx.root(value)))
}

/// Hands out the arguments of one call.
struct Taker<'a, 'v> {
    allowance: Allowance<'a, 'v>,
    arguments: &'a [raw::Value<'v>],
    taken: usize,
    implied: usize,
}

impl<'a, 'v> Taker<'a, 'v> {
    #[inline(always)]
    fn new(
        cx: &'a raw::Context<'v>,
        arguments: &'a [raw::Value<'v>],
        optional: &[bool],
        implied: usize,
    ) -> raw::Result<Self> {
        if !(least(optional)..=optional.len()).contains(&arguments.len()) {
            return Err(wrong_count(
                [least(optional), optional.len(), arguments.len()].map(|count| count.saturating_sub(implied)),
            ));
        }
        Ok(Self { allowance: Allowance::new(cx), arguments, taken: 0, implied })
    }

    #[inline(always)]
    fn take<T>(
        &mut self,
        is_reference: bool,
        convert: impl FnOnce(Incoming<'_, 'v>) -> Result<T>,
    ) -> raw::Result<T> {
        let value = self.arguments.get(self.taken).copied().unwrap_or(raw::Value::NULL);
        self.taken += 1;
        let converted =
            convert(Incoming::new(&self.allowance, if is_reference { value } else { value.read()? }));
        converted.map_err(|error| wrong_argument(error, self.taken - self.implied))
    }
}

/// The number of parameters up to the last that is not optional.
#[inline(always)]
fn least(optional: &[bool]) -> usize {
    optional.iter().rposition(|is_optional| !is_optional).map_or(0, |last| last + 1)
}

#[cold]
fn wrong_count([least, most, given]: [usize; 3]) -> Fault {
    let wanted = if least == most { most.to_string() } else { format!("{least} to {most}") };
    fault!("it takes {wanted} argument{}, and the call has {given}", if wanted == "1" { "" } else { "s" })
}

#[cold]
fn wrong_argument(error: Error, position: usize) -> Fault {
    if position == 0 { error } else { error.within(format_args!("argument {position}")) }.into_fault()
}

// The first bound on `F` finds the types of the parameters, and the second lets them be lent for any time.
macro_rules! host_functions {
    ($($type:ident $how:ident $name:ident),*) => {
        impl<F, R: HostResult $(, $how, $type: Parameter<$how>)*> HostFunction<($(($type, $how),)*)> for F
        where
            F: FnMut($($type),*) -> R + for<'a> FnMut($($type::Lent<'a>),*) -> R + 'static,
        {
            fn declare(self, name: &str, implied: usize) -> ModuleFunction {
                #[inline(always)]
                #[allow(clippy::too_many_arguments)]
                fn call<R $(, $type)*>(function: &mut impl FnMut($($type),*) -> R $(, $name: $type)*) -> R {
                    function($($name),*)
                }
                let (function, optional): (_, &[bool]) = (RefCell::new(self), &[$($type::IS_OPTIONAL),*]);
                ModuleFunction::new(name, least(optional), Some(optional.len()), Body::Reads(Code::Shared(Rc::new(
                    move |cx, arguments| {
                        let _taker = &mut Taker::new(cx, arguments, &[$($type::IS_OPTIONAL),*], implied)?;
                        $(let $name = _taker.take($type::IS_REFERENCE, $type::borrow)?;)*
                        let mut function = function.try_borrow_mut().map_err(|_| fault!("it is running already"))?;
                        call::<R $(, $type::Lent<'_>)*>(&mut *function $(, $name)*).finish(cx)
                    },
                ))))
            }
        }

        impl<F, R: HostResult $(, $how, $type: Parameter<$how>)*> ContextFunction<($(($type, $how),)*)> for F
        where
            F: Fn(&mut Context $(, $type)*) -> R + for<'a> Fn(&mut Context $(, $type::Lent<'a>)*) -> R + 'static,
        {
            fn declare(self, name: &str, implied: usize) -> ModuleFunction {
                #[inline(always)]
                #[allow(clippy::too_many_arguments)]
                fn call<R $(, $type)*>(function: &impl Fn(&mut Context $(, $type)*) -> R, context: &mut Context $(, $name: $type)*) -> R {
                    function(context $(, $name)*)
                }
                let optional: &[bool] = &[$($type::IS_OPTIONAL),*];
                ModuleFunction::new(name, least(optional), Some(optional.len()), Body::Reenters(Code::Shared(Rc::new(
                    move |invocation| {
                        let (caller, ($($name,)*)) = invocation.take(|cx, arguments| {
                            let _taker = &mut Taker::new(cx, arguments, &[$($type::IS_OPTIONAL),*], implied)?;
                            Ok(($(_taker.take($type::IS_REFERENCE, $type::keep)?,)*))
                        })?;
                        with_context(caller, |context| {
                            $(let mut $name = ($name, None);)*
                            $(let $name = $type::lend($name.0, &mut $name.1);)*
                            call::<R $(, $type::Lent<'_>)*>(&self, context $(, $name)*)
                        })
                    },
                ))))
            }
        }
    };
}
for_each_arity!(host_functions);
