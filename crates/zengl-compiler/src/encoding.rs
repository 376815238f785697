//! Turns a file's bytes into text, and back.

pub use encoding_rs::Encoding;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// A file's text, and how it was stored.
#[derive(Debug)]
pub struct Decoded {
    /// Without the byte-order mark. Bytes that do not decode are U+FFFD.
    pub text: String,
    /// The encoding that applied.
    pub encoding: &'static Encoding,
    /// Whether a byte-order mark chose it.
    pub has_mark: bool,
    /// Whether some bytes did not decode.
    pub malformed: bool,
}

/// Decodes `bytes` by their byte-order mark, else by `fallback`, else as UTF-8.
pub fn decode(mut bytes: Vec<u8>, fallback: Option<&'static Encoding>) -> Decoded {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((fallback.unwrap_or(UTF_8), 0));
    let has_mark = mark > 0;
    bytes.drain(..mark);
    if encoding == UTF_8 {
        // The common case keeps the buffer that it was read into.
        match String::from_utf8(bytes) {
            Ok(text) => return Decoded { text, encoding, has_mark, malformed: false },
            Err(error) => bytes = error.into_bytes(),
        }
    }
    let (text, malformed) = encoding.decode_without_bom_handling(&bytes);
    Decoded { text: text.into_owned(), encoding, has_mark, malformed }
}

impl Decoded {
    /// Stores `text` as this file was stored, or gives `None` if the encoding lacks a character.
    pub fn encode_like(&self, text: &str) -> Option<Vec<u8>> {
        let text = [if self.has_mark { "\u{feff}" } else { "" }, text].concat();
        // encoding_rs writes no UTF-16.
        if self.encoding == UTF_16LE {
            return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, lossy) = self.encoding.encode(&text);
        (!lossy).then(|| bytes.into_owned())
    }
}
