//! The functions of `builtin` for HTML, URLs, Base64 and digests.

use std::io::Write;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig};
use md5::{Digest, Md5};
use zengl_vm::module::{Context, Passed, Reference, Str, Value};
use zengl_vm::{Result, fault, module_functions};

use super::{first_bytes, give, url, value_if_set};
use crate::STRETCH;
use crate::characters::is_space;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
type Base64 = base64::engine::Simd;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
type Base64 = base64::engine::GeneralPurpose;

static BASE64: LazyLock<Base64> = LazyLock::new(|| {
    let config = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let config = config.with_decode_allow_trailing_bits(true);
    cfg_select! {
        any(target_arch = "x86_64", target_arch = "aarch64") => { Base64::standard(config) }
        _ => { Base64::new(&base64::alphabet::STANDARD, config) }
    }
});

module_functions! {
    extra_arguments: Ignored;

    /// A string with `& " ' < > /` replaced by character references. A number or an array comes back as it is,
    /// and a reference to something unset gives `''`.
    /// ```zengl
    /// print bltHtmlEscape('<b>Q&A'); // &lt;b&gt;Q&amp;A
    /// ```
    "bltHtmlEscape" [Writes] => fn(cx, v: Passed, set: bool = false) -> Result<Value> {
        let escaped = match value_if_set(v)? {
            None => cx.new_string(b"")?.into(),
            Some(value) => match value.as_str() {
                Some(text) => cx.build_string(|cx, out| append_html(cx, out, text.bytes()))?.into(),
                None => value,
            },
        };
        give(cx, v, set, escaped)
    }

    /// `s` for a query string: ASCII letters, digits and `.-*_` stay, a space is `+`, and any other byte `%XX`.
    /// ```zengl
    /// print bltUrlEncode('a b&é'); // a+b%26%C3%A9
    /// ```
    "bltUrlEncode" [Reads] => fn(cx, s: &[u8]) -> Result<Str> {
        cx.build_string(|cx, out| url::encode(cx, s, out))
    }

    /// `s` with each `+` as a space and each `%XX` as a byte. Any other `%` stays.
    /// ```zengl
    /// print bltUrlDecode('a+b%26%c3%a9'); // a b&é
    /// ```
    "bltUrlDecode" [Reads] => fn(cx, s: &[u8]) -> Result<Str> {
        cx.build_string(|cx, out| url::decode(cx, s, out))
    }

    /// Standard padded Base64 of the first `n` bytes (all when `n` is negative or too large).
    /// ```zengl
    /// print bltBase64Encode('zengl'); // emVuZ2w=
    /// ```
    "bltBase64Encode" [Reads] => fn(cx, s: &[u8], n: i64 = -1) -> Result<Str> {
        let bytes = first_bytes(s, n);
        cx.new_string_with(bytes.len().div_ceil(3) * 4, |out| {
            BASE64.encode_slice(bytes, out).expect("the string has the encoded length");
        })
    }

    /// Stores the decoded bytes in `out` and gives their number. White space is skipped and padding is optional;
    /// anything else that is not Base64 is an error.
    /// ```zengl
    /// print bltBase64Decode('emVuZ2w', &text), text; // 5 zengl
    /// ```
    "bltBase64Decode" [Writes] => fn(cx, s: &[u8], out: Reference) -> Result<usize> {
        let decoded = cx.build_string(|cx, decoded| {
            cx.reserve(decoded, s.len())?;
            if s.len() <= STRETCH && BASE64.decode_vec(s, decoded).is_ok() {
                return Ok(());
            }
            decoded.clear();
            cx.check_memory(s.len().saturating_mul(2))?;
            let mut letters = Vec::new();
            for chunk in s.chunks(STRETCH) {
                cx.poll()?;
                chunk.split(|&byte| is_space(byte)).for_each(|piece| letters.extend_from_slice(piece));
            }
            BASE64.decode_vec(letters, decoded).map_err(|error| fault!("`s` is not Base64: {error}"))
        })?;
        out.store(cx, decoded).map(|()| decoded.len())
    }

    /// The MD5 digest as 32 hexadecimal digits; in upper case unless `lower`; only the middle 16 unless `full`.
    /// ```zengl
    /// print bltMd5('abc'); // 900150983cd24fb0d6963f7d28e17f72
    /// ```
    "bltMd5" [Reads] => fn(cx, s: &[u8], lower: bool = true, full: bool = true) -> Result<Str> {
        let mut hasher = Md5::new();
        s.chunks(STRETCH).try_for_each(|chunk| cx.poll().map(|()| hasher.update(chunk)))?;
        let mut digits = <[u8; 16]>::from(hasher.finalize()).map(url::hexadecimal);
        if lower {
            digits.as_flattened_mut().make_ascii_lowercase();
        }
        cx.new_string(&digits.as_flattened()[if full { 0..32 } else { 8..24 }])
    }

    /// The first `n` bytes, each followed by a space. Styles: 0 and 1 decimal, 2 hexadecimal, 3 the byte itself,
    /// 4 octal.
    /// ```zengl
    /// print '[' + bltDumpPtrData('AZ', 2, 2) + ']'; // [41 5A ]
    /// ```
    "bltDumpPtrData" [Reads] => fn(cx, s: &[u8], n: i64, style: i64) -> Result<Str> {
        if !(0..=4).contains(&style) {
            return Err(fault!("a style is 0 to 4, not {style}"));
        }
        cx.build_string(|cx, out| {
            for &byte in first_bytes(s, n.max(0)) {
                cx.poll().and_then(|()| cx.reserve(out, 4))?;
                _ = match style {
                    2 => write!(out, "{byte:02X} "),
                    3 => out.write_all(&[byte, b' ']),
                    4 => write!(out, "{byte:03o} "),
                    _ => write!(out, "{byte:03} "),
                };
            }
            Ok(())
        })
    }
}

/// Escapes as the original does, which no library matches: `'` and `/` become decimal references.
pub fn append_html(cx: &Context, out: &mut Vec<u8>, text: &[u8]) -> Result<()> {
    text.chunks(STRETCH).try_for_each(|chunk| cx.poll().and_then(|()| append_html_chunk(cx, out, chunk)))
}

#[inline]
fn append_html_chunk(cx: &Context, out: &mut Vec<u8>, text: &[u8]) -> Result<()> {
    let mut copied = 0;
    for (index, byte) in text.iter().enumerate() {
        let reference: &[u8] = match byte {
            b'&' => b"&amp;",
            b'"' => b"&quot;",
            b'\'' => b"&#39;",
            b'<' => b"&lt;",
            b'>' => b"&gt;",
            b'/' => b"&#47;",
            _ => continue,
        };
        cx.append(out, &text[copied..index])?;
        cx.append(out, reference)?;
        copied = index + 1;
    }
    cx.append(out, &text[copied..])
}
