//! Declares a module function once: its names, typed parameters, documentation and example.
//!
//! The argument checks, the signature in the manual and the arity that the compiler sees all follow from
//! the declaration, and are worked out while Rust compiles it.

use std::borrow::Cow;

use super::{Body, Code, Form, Intrinsic, ModuleFunction, Value};
use crate::{Fault, Result, fault};

/// Defines each function, and a constant `FUNCTIONS` for [`module!`](crate::module!).
///
/// The brackets hold the function's [`Effects`](crate::Effects) and any [`Intrinsic`]. The effects give the first
/// parameter its type: `&mut` [`Context`](super::Context), [`ContextMut`](super::ContextMut) or
/// [`Caller`](super::Caller). The others are each a [`Parameter`](super::Parameter), and may have defaults. A body
/// that reenters gets what [`Keep`](super::Keep) makes of them.
///
/// ```
/// zengl_vm::module_functions! {
///     extra_arguments: Refused;
///
///     /// The length of `s`, `times` over.
///     "lengthOf" | "len" [Reads] => fn(_, s: &[u8], times: i64 = 1) -> i64 {
///         s.len() as i64 * times
///     }
/// }
/// const TEXT: zengl_vm::Module = zengl_vm::module!("text", "Measures text.", [FUNCTIONS]);
/// assert_eq!(TEXT.functions[1].parameters, "s[, times = 1]");
/// ```
#[macro_export]
macro_rules! module_functions {
    (extra_arguments: $extra:ident; $(
        $(#[doc = $doc:literal])*
        $($name:literal)|+ [$effects:ident $(, $intrinsic:ident $(($kind:ident))?)?] =>
        fn($cx:pat_param $(, $parameter:ident: $type:ty $(= $default:expr)?)* $(,)?)
            $(-> $result:ty)? $body:block
    )*) => {
        pub(crate) const FUNCTIONS: &[$crate::module::declare::Declaration] = &[$({
            use $crate::module::declare;
            const SIGNATURE: &declare::Signature = &declare::Signature::new(declare::Extra::$extra, &[$(
                declare::Described {
                    name: stringify!($parameter),
                    form: <$type as $crate::module::Parameter>::FORM,
                    is_reference: <$type as $crate::module::Parameter>::IS_REFERENCE,
                    default: concat!($(stringify!($default))?),
                }
            ),*]);
            declare::Declaration {
                names: &[$($name),+],
                doc: concat!($($doc, "\n"),*),
                signature: SIGNATURE,
                intrinsic: $crate::module_functions!(@option $($crate::Intrinsic::$intrinsic $(($crate::module::ListLoop::$kind))?)?),
                body: $crate::module::Body::$effects($crate::module::Code::Static($crate::module_functions!(
                    @$effects ($cx) ($($parameter: $type $(= $default)?),*) ($($result)?) $body
                ))),
            }
        }),*];
    };
    (@Reenters ($cx:pat_param) ($($parameter:ident: $type:ty $(= $default:expr)?),*) ($($result:ty)?) $body:block) => {
        |call| {
            let (mut caller, ($($parameter,)*)) = call.take(|cx, arguments| {
                $crate::module_functions!(@take cx, arguments, $($parameter: $type $(= $default)?),*);
                Ok(($($crate::module::Keep::keep($parameter, cx),)*))
            })?;
            let result = declare::run(&mut caller, |$cx| $(-> $result)? { $body });
            caller.scope(|cx| $crate::module::Outcome::into_value(result, cx).map(|value| cx.root(value)))
        }
    };
    (@option) => { None };
    (@option $some:expr) => { Some($some) };
    (@take $cx:ident, $arguments:ident, $($name:ident: $type:ty $(= $default:expr)?),*) => {
        SIGNATURE.check_count($arguments.len())?;
        let _rest = &mut &*$arguments;
        $(let $name: $type = $crate::module_functions!(@one $cx, _rest, $name, $type $(, $default)?);)*
    };
    (@one $cx:ident, $rest:ident, $name:ident, $type:ty) => {
        <$type as $crate::module::Parameter>::take($cx, $rest, stringify!($name))?
    };
    (@one $cx:ident, $rest:ident, $name:ident, $type:ty, $default:expr) => {
        $crate::module_functions!(@one $cx, $rest, $name, Option<$type>).unwrap_or($default)
    };
    (@$effects:ident ($cx:pat_param) ($($parameters:tt)*) ($($result:ty)?) $body:block) => {
        |cx, arguments| {
            $crate::module_functions!(@take cx, arguments, $($parameters)*);
            let result = declare::run(cx, |$cx| $(-> $result)? { $body });
            $crate::module::Outcome::into_value(result, cx)
        }
    };
}

/// Gives a body a `return` of its own. It is a closure, so that the brands in its types need not be written.
#[doc(hidden)]
#[inline(always)]
pub fn run<C, T>(context: &mut C, body: impl FnOnce(&mut C) -> T) -> T {
    body(context)
}
/// A constant [`Module`](crate::Module) from its name, its documentation and some `FUNCTIONS`.
#[macro_export]
macro_rules! module {
    ($name:literal, $doc:expr, [$($functions:expr),+ $(,)?]) => {{
        use $crate::module::declare;
        const GROUPS: &[&[declare::Declaration]] = &[$($functions),+];
        const ALL: &[$crate::ModuleFunction] = &declare::join::<{ declare::count(GROUPS) }>(GROUPS);
        $crate::Module {
            name: std::borrow::Cow::Borrowed($name),
            doc: $doc,
            functions: std::borrow::Cow::Borrowed(ALL),
            is_unsafe: false,
        }
    }};
}

#[doc(hidden)]
pub struct Declaration {
    pub names: &'static [&'static str],
    pub doc: &'static str,
    pub signature: &'static Signature,
    pub intrinsic: Option<Intrinsic>,
    pub body: Body,
}

#[doc(hidden)]
pub enum Extra {
    Ignored,
    Refused,
}

#[doc(hidden)]
pub struct Described {
    pub name: &'static str,
    pub form: Form,
    pub is_reference: bool,
    /// As Rust source; empty if there is none.
    pub default: &'static str,
}

#[doc(hidden)]
pub struct Signature {
    text: [u8; 112],
    length: usize,
    least: usize,
    most: Option<usize>,
}

impl Signature {
    pub const fn new(extra: Extra, mut parameters: &[Described]) -> Self {
        let most = if matches!(extra, Extra::Refused) { Some(parameters.len()) } else { None };
        let (mut signature, mut brackets) = (Self { text: [0; _], length: 0, least: 0, most }, 0);
        while let [parameter, later @ ..] = parameters {
            let is_first = signature.length == 0;
            if matches!(parameter.form, Form::Optional) || !parameter.default.is_empty() {
                signature.push(b"[");
                brackets += 1;
            } else if let Form::Rest(least) = parameter.form {
                (signature.least, signature.most) = (signature.least + least, None);
            } else {
                signature.least += 1;
            }
            signature.push(if is_first { b"" } else { b", " });
            signature.push_parameter(parameter);
            parameters = later;
        }
        signature.push(b"]]]]]]]]".split_at(brackets).0);
        signature
    }

    const fn push_parameter(&mut self, parameter: &Described) {
        // A leading `_` only says that the body does not use it.
        let ([b'_', name @ ..] | name) = parameter.name.as_bytes();
        self.push(if parameter.is_reference { b"&" } else { b"" });
        self.push(name);
        self.push(if matches!(parameter.form, Form::Rest(_)) { b", ..." } else { b"" });
        self.push(if parameter.default.is_empty() { b"" } else { b" = " });
        match parameter.default.as_bytes() {
            [b'b', b'"', text @ .., b'"'] => {
                self.push(b"'");
                self.push(text);
                self.push(b"'");
            }
            [b'0', b'o', octal @ ..] => {
                self.push(b"0e");
                self.push(octal);
            }
            other => self.push(other),
        }
    }

    const fn push(&mut self, bytes: &[u8]) {
        self.text.split_at_mut(self.length).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
        self.length += bytes.len();
    }

    const fn text(&self) -> &str {
        match str::from_utf8(self.text.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => panic!("a signature is made of whole strings"),
        }
    }

    #[inline(always)]
    pub fn check_count(&self, given: usize) -> Result<()> {
        if given < self.least || given > self.most.unwrap_or(usize::MAX) {
            return Err(self.wrong_count(given));
        }
        Ok(())
    }

    #[cold]
    fn wrong_count(&self, given: usize) -> Fault {
        let how = if given < self.least { "few" } else { "many" };
        fault!("too {how} arguments: it takes ({}), and the call has {given}", self.text())
    }
}

#[doc(hidden)]
pub const fn count(mut groups: &[&[Declaration]]) -> usize {
    let mut total = 0;
    while let [group, later @ ..] = groups {
        let mut group = *group;
        while let [declaration, rest @ ..] = group {
            (total, group) = (total + declaration.names.len(), rest);
        }
        groups = later;
    }
    total
}

/// One function for each name of each declaration.
#[doc(hidden)]
pub const fn join<const COUNT: usize>(groups: &[&[Declaration]]) -> [ModuleFunction; COUNT] {
    const BLANK: &Declaration = &Declaration {
        names: &[],
        doc: "",
        signature: &Signature::new(Extra::Ignored, &[]),
        intrinsic: None,
        body: Body::Reads(Code::Static(|_, _| Ok(Value::ZERO))),
    };
    let mut functions = [const { BLANK.function("") }; COUNT];
    let (mut groups, mut filled) = (groups, 0);
    while let [group, later @ ..] = groups {
        let mut group = *group;
        while let [declaration, rest @ ..] = group {
            let mut names = declaration.names;
            while let [name, others @ ..] = names {
                // Constant evaluation cannot run the destructor of the blank, which has nothing to do.
                std::mem::forget(std::mem::replace(&mut functions[filled], declaration.function(name)));
                (filled, names) = (filled + 1, others);
            }
            group = rest;
        }
        groups = later;
    }
    functions
}

impl Declaration {
    const fn function(&self, name: &'static str) -> ModuleFunction {
        ModuleFunction {
            name: Cow::Borrowed(name),
            parameters: self.signature.text(),
            doc: self.doc.trim_ascii_end(),
            min_arguments: self.signature.least,
            max_arguments: self.signature.most,
            intrinsic: self.intrinsic,
            body: match self.body {
                Body::Reads(Code::Static(code)) => Body::Reads(Code::Static(code)),
                Body::Writes(Code::Static(code)) => Body::Writes(Code::Static(code)),
                Body::Reenters(Code::Static(code)) => Body::Reenters(Code::Static(code)),
                _ => panic!("a declaration holds no closure"),
            },
        }
    }
}

impl ModuleFunction {
    /// Its documentation, without the space that follows each `///` of a declaration.
    pub fn markdown(&self) -> String {
        let lines: Vec<&str> = self.doc.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
        lines.join("\n")
    }
}
