//! Reads a file, or a string, as UTF-8 text.

use std::fs::File;
use std::path::PathBuf;

use zengl_vm::module::{Context, Root};
use zengl_vm::{Fault, Result, fault};

use super::{Device, failure};
use crate::charset::Decoding;

const PIECE: usize = 1 << 16;

pub struct TextSource {
    bytes: Source,
    /// `None` after the end.
    decoding: Option<Decoding>,
    /// Where the script can name an encoding.
    parameter: &'static str,
}

enum Source {
    File(Device, PathBuf, Vec<u8>),
    #[cfg_attr(not(feature = "csv"), expect(dead_code))]
    String(Root, usize),
}

impl TextSource {
    pub fn open(
        cx: &mut Context,
        path: &[u8],
        label: Option<&[u8]>,
        parameter: &'static str,
    ) -> Result<Self> {
        let path = super::path(cx, path)?;
        let device = Device::open(&cx.interrupter(), &path, File::options().read(true));
        let device = cx.poll().and(device.map_err(failure("read", &path)))?;
        let bytes = Source::File(device, path, vec![0; PIECE]);
        Ok(Self { bytes, decoding: Some(Decoding::new(cx, label)?), parameter })
    }

    #[cfg(feature = "csv")]
    pub fn of_string(
        cx: &Context,
        text: Root,
        label: Option<&[u8]>,
        parameter: &'static str,
    ) -> Result<Self> {
        Ok(Self { bytes: Source::String(text, 0), decoding: Some(Decoding::new(cx, label)?), parameter })
    }

    /// Appends some more of the text, perhaps none. False if all of it is there now.
    pub fn read_more(&mut self, cx: &Context, out: &mut Vec<u8>) -> Result<bool> {
        let Some(mut decoding) = self.decoding.take() else { return Ok(false) };
        let count = match &mut self.bytes {
            Source::File(device, path, buffer) => {
                let count = device.read(buffer);
                cx.poll().and(count.map_err(failure("read", path)))?
            }
            Source::String(text, offset) => {
                let count = (text.get_as::<&[u8]>(cx)?.len() - *offset).min(PIECE);
                *offset += count;
                count
            }
        };
        let piece = match &self.bytes {
            Source::File(.., buffer) => &buffer[..count],
            Source::String(text, offset) => &text.get_as::<&[u8]>(cx)?[offset - count..*offset],
        };
        decoding.decode(cx, piece, out, |problem| self.encoding_error(&problem))?;
        self.decoding = (count > 0).then_some(decoding);
        Ok(count > 0)
    }

    /// An error that a wrong encoding would explain.
    pub fn encoding_error(&self, problem: &str) -> Fault {
        self.error(&format!(
            "{problem}; name its encoding in {}, such as 'gbk', 'latin1' or 'utf-16le'",
            self.parameter
        ))
    }

    /// An error in the text.
    pub fn error(&self, problem: &str) -> Fault {
        match &self.bytes {
            Source::File(_, path, _) => fault!("`{}`: {problem}", path.display()),
            Source::String(..) => fault!("{problem}"),
        }
    }
}
