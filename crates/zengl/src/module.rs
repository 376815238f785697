//! Host modules, made from ordinary closures.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use sealed::{Finish, IntoBody};
use smallvec::SmallVec;
use zengl_vm::module::{Body, Call, Caller, Code, Root};
use zengl_vm::{Fault, FaultKind, ModuleFunction, fault};

use crate::allowance::Allowance;
use crate::convert::for_each_arity;
use crate::convert::sealed::{Export, Import};
use crate::{Context, Error, Value, Vm, raw};

/// Functions that a script loads with `use`. Clones, and the VMs that it is added to, share the closures.
///
/// The number and the types of the arguments are checked before a closure runs. Host state is whatever the
/// closures capture.
#[derive(Clone)]
pub struct Module(pub(crate) zengl_vm::Module);

/// What a host function may give: an [`IntoScript`](crate::IntoScript) type, or a `Result` of one, whose
/// error becomes a run-time error of the script.
pub trait HostResult: Finish {}
impl<T: Finish> HostResult for T {}

/// A `FnMut` of up to eight [`FromScript`](crate::FromScript) parameters that gives a [`HostResult`].
pub trait HostFunction<Parameters>: IntoBody<Parameters, false> {}
impl<F: IntoBody<P, false>, P> HostFunction<P> for F {}

/// As [`HostFunction`], but a `Fn` whose first parameter is `&mut Context`.
pub trait ContextFunction<Parameters>: IntoBody<Parameters, true> {}
impl<F: IntoBody<P, true>, P> ContextFunction<P> for F {}

impl Module {
    /// An empty module.
    pub fn new(name: &str) -> Self {
        Self(zengl_vm::Module { name: name.to_owned().into(), doc: "", functions: Cow::Owned(Vec::new()) })
    }

    /// Adds a function that works on its arguments alone. Native code keeps its assumptions across such a call.
    pub fn function<P, F: HostFunction<P>>(self, name: &str, function: F) -> Self {
        self.with(name, Some(F::ARITY), function.into_body())
    }

    /// Adds a function that may use the VM: call the script, and reach its globals and arrays.
    pub fn function_with_context<P, F: ContextFunction<P>>(self, name: &str, function: F) -> Self {
        self.with(name, Some(F::ARITY), function.into_body())
    }

    /// Adds a function that takes any arguments, and may use the VM.
    pub fn variadic<R: HostResult>(
        self,
        name: &str,
        function: impl Fn(&mut Context, &[Value]) -> R + 'static,
    ) -> Self {
        let body = move |call: Call| {
            let (caller, values) = call.take(|cx, arguments| {
                let allowance = &Allowance::new(cx);
                let values = arguments.iter().map(|argument| Value::copy(allowance, argument.read()?));
                values.collect::<raw::Result<SmallVec<Value, 8>>>()
            })?;
            with_context(caller, |context| function(context, &values))
        };
        self.with(name, None, Body::Reenters(Code::Shared(Rc::new(body))))
    }
    fn with(mut self, name: &str, arity: Option<usize>, body: Body) -> Self {
        let functions = self.0.functions.to_mut();
        functions.retain(|earlier| earlier.name != name);
        functions.push(ModuleFunction {
            name: name.to_owned().into(),
            parameters: "",
            doc: "",
            min_arguments: arity.unwrap_or(0),
            max_arguments: arity,
            intrinsic: None,

            body,
        });
        self
    }
}

mod sealed {
    use crate::raw;

    pub trait Finish {
        fn finish<'v>(self, cx: &mut raw::Context<'v>) -> raw::Result<raw::Value<'v>>;
    }

    pub trait IntoBody<Parameters, const TAKES_CONTEXT: bool> {
        const ARITY: usize;
        fn into_body(self) -> super::Body;
    }
}

impl<T: Export> Finish for T {
    #[inline(always)]
    fn finish<'v>(self, cx: &mut raw::Context<'v>) -> raw::Result<raw::Value<'v>> {
        self.export(cx)
    }
}

impl<T: Export, E: Into<Box<dyn std::error::Error>>> Finish for Result<T, E> {
    #[inline(always)]
    fn finish<'v>(self, cx: &mut raw::Context<'v>) -> raw::Result<raw::Value<'v>> {
        self.map_err(|error| Error::fault_from_host(error.into()))?.export(cx)
    }
}

#[inline(always)]
fn argument<'v, T: Import>(
    allowance: &Allowance<'_, 'v>,
    value: raw::Value<'v>,
    position: &mut usize,
) -> raw::Result<T> {
    *position += 1;
    let position = *position;
    T::copy(allowance, value.read()?).map_err(|why| match why.kind() {
        FaultKind::Error => fault!("argument {position}: {}", why.message()),
        _ => why,
    })
}

#[inline(always)]
fn with_context<R: Finish>(
    mut caller: Caller,
    function: impl FnOnce(&mut Context) -> R,
) -> raw::Result<Root> {
    let result = function(&mut Vm(caller.reborrow()));
    caller.scope(|cx| result.finish(cx).map(|value| cx.root(value)))
}

#[cold]
fn wrong_count(wanted: usize, given: usize) -> Fault {
    fault!("it takes {wanted} argument{}, and the call has {given}", if wanted == 1 { "" } else { "s" })
}

/// Binds each `$name` to its checked argument.
macro_rules! take_arguments {
    ($vm:ident, $arguments:ident, $arity:expr, $($name:ident)*) => {
        let &[$($name),*] = $arguments else { return Err(wrong_count($arity, $arguments.len())) };
        let (_allowance, _position) = (&Allowance::new($vm), &mut 0);
        $(let $name = argument(_allowance, $name, _position)?;)*
    };
}

macro_rules! host_functions {
    ($($type:ident $name:ident),*) => {
        impl<F, R: Finish $(, $type: Import)*> IntoBody<($($type,)*), false> for F
        where
            F: FnMut($($type),*) -> R + 'static,
        {
            const ARITY: usize = <[&str]>::len(&[$(stringify!($name)),*]);

            fn into_body(self) -> Body {
                let function = RefCell::new(self);
                Body::Reads(Code::Shared(Rc::new(move |cx, arguments| {
                    take_arguments!(cx, arguments, Self::ARITY, $($name)*);
                    let mut function = function.try_borrow_mut().map_err(|_| fault!("it is running already"))?;
                    function($($name),*).finish(cx)
                })))
            }
        }

        impl<F, R: Finish $(, $type: Import)*> IntoBody<($($type,)*), true> for F
        where
            F: Fn(&mut Context $(, $type)*) -> R + 'static,
        {
            const ARITY: usize = <[&str]>::len(&[$(stringify!($name)),*]);

            fn into_body(self) -> Body {
                Body::Reenters(Code::Shared(Rc::new(move |call| {
                    let (caller, ($($name,)*)) = call.take(|cx, arguments| {
                        take_arguments!(cx, arguments, Self::ARITY, $($name)*);
                        Ok(($($name,)*))
                    })?;
                    with_context(caller, |context| self(context $(, $name)*))
                })))
            }
        }
    };
}
for_each_arity!(host_functions);
