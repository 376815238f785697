//! Text in other encodings than UTF-8.

use encoding_rs::{Decoder, DecoderResult, EncoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use zengl_vm::module::{Context, Str};
use zengl_vm::{Fault, Result, fault, module_functions};

use crate::STRETCH;

module_functions! {
    extra_arguments: Refused;

    /// The UTF-8 for the bytes `s`, which are in the encoding `label`: `'gbk'`, `'latin1'`, `'utf-16le'` or any other that
    /// a web page can have. Bytes that do not decode are an error.
    /// ```zengl
    /// print strDecode(strChar(0xD6, 0xD0), 'gbk'); // 中
    /// ```
    "strDecode" [Reads] => fn(cx, s: &[u8], label: &[u8]) -> Result<Str> {
        let mut decoding = Decoding { decoder: by_label(cx, label)?.new_decoder_with_bom_removal(), line_ends: 0 };
        cx.build_string(|cx, out| {
            let mut pieces = s.chunks(STRETCH).chain([&b""[..]]);
            pieces.try_for_each(|piece| decoding.decode(cx, piece, out, |problem| fault!("{problem}")))
        })
    }

    /// The bytes of the UTF-8 text `s` in the encoding `label`. A character that it lacks is an error.
    /// ```zengl
    /// print show(strEncode('é', 'latin1')); // '\xE9'
    /// ```
    "strEncode" [Reads] => fn(cx, s: &[u8], label: &[u8]) -> Result<Str> {
        let encoding = by_label(cx, label)?;
        cx.build_string(|cx, out| encode(cx, s, encoding, out))
    }
}

pub fn by_label(cx: &Context, label: &[u8]) -> Result<&'static Encoding> {
    crate::check_quotable(cx, label)?;
    Encoding::for_label_no_replacement(label).ok_or_else(|| {
        fault!("`{}` is not an encoding, such as 'utf-8', 'gbk' or 'latin1'", String::from_utf8_lossy(label))
    })
}

/// Turns a stream into UTF-8, piece by piece.
pub struct Decoding {
    decoder: Decoder,
    line_ends: usize,
}

impl Decoding {
    /// A byte-order mark is dropped, and overrules the label.
    pub fn new(cx: &Context, label: Option<&[u8]>) -> Result<Self> {
        let encoding = label.map_or(Ok(UTF_8), |label| by_label(cx, label))?;
        Ok(Self { decoder: encoding.new_decoder(), line_ends: 0 })
    }

    /// Appends the text of `piece`. An empty one is the end, and must come only once. `error` completes a message.
    pub fn decode(
        &mut self,
        cx: &Context,
        mut piece: &[u8],
        out: &mut Vec<u8>,
        error: impl FnOnce(String) -> Fault,
    ) -> Result<()> {
        let (is_last, mut text) = (piece.is_empty(), [0; 1 << 14]);
        loop {
            let (result, read, written) =
                self.decoder.decode_to_utf8_without_replacement(piece, &mut text, is_last);
            cx.poll().and_then(|()| cx.append(out, &text[..written]))?;
            self.line_ends += memchr::memchr_iter(b'\n', &text[..written]).count();
            match result {
                DecoderResult::InputEmpty => return Ok(()),
                DecoderResult::OutputFull => piece = &piece[read..],
                DecoderResult::Malformed(..) => {
                    let (line, name) = (self.line_ends + 1, self.decoder.encoding().name());
                    return Err(error(format!("line {line} is not valid {name}")));
                }
            }
        }
    }
}

/// Appends UTF-8 text in another encoding.
pub fn encode(cx: &Context, text: &[u8], encoding: &'static Encoding, out: &mut Vec<u8>) -> Result<()> {
    let mut text = str::from_utf8(text)
        .map_err(|error| fault!("byte {} of the text is not UTF-8", error.valid_up_to()))?;
    // The library follows the web, which never writes UTF-16.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return text.encode_utf16().try_for_each(|unit| cx.append(out, &bytes(unit)));
    }
    let (mut encoder, mut bytes) = (encoding.new_encoder(), [0; 1 << 12]);
    loop {
        let (result, read, written) = encoder.encode_from_utf8_without_replacement(text, &mut bytes, true);
        cx.poll().and_then(|()| cx.append(out, &bytes[..written]))?;
        match result {
            EncoderResult::InputEmpty => return Ok(()),
            EncoderResult::OutputFull => text = &text[read..],
            EncoderResult::Unmappable(character) => {
                return Err(fault!(
                    "{} has no `{character}` (U+{:04X})",
                    encoding.name(),
                    u32::from(character)
                ));
            }
        }
    }
}
