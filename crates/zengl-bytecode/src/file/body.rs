//! What follows the header, in bincode's standard configuration. No other module knows of bincode.
//!
//! Strings and bytes are borrowed and lists are read item by item, so a false length fails when the
//! bytes run out, before anything is allocated for it. That needs no size limit, so whatever compiles loads.

use bincode::config::standard;
use bincode::{BorrowDecode, Encode};

use super::packed::{pack_code, pack_lines, unpack_code, unpack_lines};
use crate::operand::SCALARS;
use crate::{Class, Constant, FunctionNames, Member, MemberKind, Program, Scalar};

pub(super) fn encode(program: &Program, bytes: &mut Vec<u8>) {
    let mut out = Output(bytes);
    out.put((program.code.len() as u32, &pack_code(&program.code)[..]));
    out.list(&program.constants, |out, constant| match constant {
        Constant::Integer(value) => out.put((0u8, value)),
        Constant::Float(value) => out.put((1u8, value)),
        Constant::String(bytes) => out.put((2u8, &bytes[..])),
        Constant::Bool(value) => out.put((3u8, value)),
        Constant::Null => out.put(4u8),
    });
    out.list(&program.members, |out, member| {
        match member.kind {
            MemberKind::Scalar(scalar) => out.put((0u8, scalar.of as u8, scalar.big_endian)),
            MemberKind::Struct => out.put(1u8),
            MemberKind::Address => out.put(3u8),
            MemberKind::Array(size) => out.put((2u8, size)),
        }
        out.put((member.offset, &member.name));
    });
    out.put(&program.globals);
    out.list(&program.functions, |out, function| {
        out.put((function.entry, &function.name, &function.variables))
    });
    out.put(&program.files);
    out.put((program.lines.len() as u32, &pack_lines(&program.lines)[..]));
    out.list(&program.classes, |out, class| out.put((&class.name, &class.fields, &class.methods)));
}

pub(super) fn decode(bytes: &[u8], version: u32) -> Option<Program> {
    let mut input = Input(bytes);
    let program = Program {
        code: unpack_code(input.take()?, input.take()?)?,
        constants: input.list(|input| match input.take::<u8>()? {
            0 => input.take().map(Constant::Integer),
            1 => input.take().map(Constant::Float),
            2 => input.take::<&[u8]>().map(|bytes| Constant::String(bytes.into())),
            3 => input.take().map(Constant::Bool),
            4 => Some(Constant::Null),
            _ => None,
        })?,
        members: input.list(|input| {
            let kind = match input.take::<u8>()? {
                0 => {
                    let of = SCALARS.get(usize::from(input.take::<u8>()?))?.0;
                    MemberKind::Scalar(Scalar { of, big_endian: input.take()? })
                }
                1 => MemberKind::Struct,
                2 => MemberKind::Array(input.take()?),
                3 => MemberKind::Address,
                _ => return None,
            };
            Some(Member { kind, offset: input.take()?, name: input.string()? })
        })?,
        globals: input.list(Input::string)?,
        functions: input.list(|input| {
            Some(FunctionNames { entry: input.take()?, name: input.string()?, variables: input.string()? })
        })?,
        files: input.list(Input::string)?,
        lines: unpack_lines(input.take()?, input.take()?)?,
        classes: if version == 1 { Vec::new() } else { input.list(Input::class)? },
    };
    input.0.is_empty().then_some(program)
}

struct Output<'a>(&'a mut Vec<u8>);

impl Output<'_> {
    fn put(&mut self, value: impl Encode) {
        bincode::encode_into_std_write(value, self.0, standard()).expect("writing to memory cannot fail");
    }

    fn list<T>(&mut self, items: &[T], put: impl Fn(&mut Self, &T)) {
        self.put(items.len());
        items.iter().for_each(|item| put(self, item));
    }
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take<T: BorrowDecode<'a, ()>>(&mut self) -> Option<T> {
        let (value, used) = bincode::borrow_decode_from_slice(self.0, standard()).ok()?;
        self.0 = &self.0[used..];
        Some(value)
    }

    fn string(&mut self) -> Option<String> {
        self.take::<&str>().map(str::to_owned)
    }

    fn class(&mut self) -> Option<Class> {
        let (name, fields) = (self.string()?, self.list(Self::string)?);
        Some(Class { name, fields, methods: self.list(|input| Some((input.string()?, input.take()?)))? })
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.take::<u64>()?).map(|_| item(self)).collect()
    }
}
