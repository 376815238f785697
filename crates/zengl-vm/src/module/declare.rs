//! Declares a module function once: its names, typed parameters, documentation and example.
//!
//! The argument checks, the signature in the manual and the arity that the compiler sees all follow from
//! the declaration, and are worked out while Rust compiles it.

use std::borrow::Cow;

use super::convert::Form;
use crate::{Body, Effects, Fault, Intrinsic, ModuleFunction, Result, Value, Vm, fault};

/// Defines each function, and a constant `FUNCTIONS` for [`module!`](crate::module!).
///
/// The first parameter is the VM. The others have the types of [`convert`](crate::module::convert), and
/// may have defaults. The brackets hold the function's [`Effects`] and any [`Intrinsic`].
///
/// ```
/// zengl_vm::module_functions! {
///     extra_arguments: Refused;
///
///     /// The length of `s`, `times` over.
///     "lengthOf" | "len" [Reads] => fn length_of(_, s: &[u8], times: i64 = 1) -> i64 {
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
        $($name:literal)|+ [$effects:ident $(, $intrinsic:ident)?] =>
        fn $function:ident($vm:pat_param $(, $parameter:ident: $type:ty $(= $default:expr)?)* $(,)?)
        $(-> $result:ty)? $body:block
    )*) => {
        $(
            #[inline]
            fn $function($vm: &mut $crate::Vm $(, $parameter: $type)*) $(-> $result)? $body
        )*

        pub(crate) const FUNCTIONS: &[$crate::module::declare::Declaration] = &[$({
            use $crate::module::{convert, declare};
            const SIGNATURE: &declare::Signature = &declare::Signature::new(declare::Extra::$extra, &[$(
                declare::Described {
                    name: stringify!($parameter),
                    form: <$type as convert::Parameter>::FORM,
                    is_reference: <$type as convert::Parameter>::IS_REFERENCE,
                    default: concat!($(stringify!($default))?),
                }
            ),*]);
            declare::Declaration {
                names: &[$($name),+],
                doc: concat!($($doc, "\n"),*),
                signature: SIGNATURE,
                effects: $crate::Effects::$effects,
                intrinsic: $crate::module_functions!(@option $($crate::Intrinsic::$intrinsic)?),
                body: |vm, arguments| {
                    SIGNATURE.check_count(arguments.len())?;
                    let _rest = &mut &*arguments;
                    $(let $parameter = $crate::module_functions!(@take _rest, $parameter, $type $(, $default)?);)*
                    convert::Outcome::into_result($function(vm $(, $parameter)*))
                },
            }
        }),*];
    };
    (@option) => { None };
    (@option $some:expr) => { Some($some) };
    (@take $rest:ident, $name:ident, $type:ty) => {
        <$type as convert::Parameter>::take($rest, stringify!($name))?
    };
    (@take $rest:ident, $name:ident, $type:ty, $default:expr) => {
        $crate::module_functions!(@take $rest, $name, Option<$type>).unwrap_or($default)
    };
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
        }
    }};
}

#[doc(hidden)]
pub struct Declaration {
    pub names: &'static [&'static str],
    pub doc: &'static str,
    pub signature: &'static Signature,
    pub effects: Effects,
    pub intrinsic: Option<Intrinsic>,
    pub body: fn(&mut Vm, &[Value]) -> Result<Value>,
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
    text: [u8; 96],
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
            b"true" => self.push(b"1"),
            b"false" => self.push(b"0"),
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
    const BLANK: Declaration = Declaration {
        names: &[],
        doc: "",
        signature: &Signature::new(Extra::Ignored, &[]),
        effects: Effects::Reads,
        intrinsic: None,
        body: |_, _| Ok(Value::ZERO),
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
            effects: self.effects,
            body: Body::Plain(self.body),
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
