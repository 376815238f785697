//! The module `hash`.

use std::io::Read;

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder, GzEncoder, MultiGzDecoder};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use zengl_vm::module::{Context, Str};
use zengl_vm::{Module, Result, fault, module, module_functions};

use crate::STRETCH;

pub const MODULE: Module = module!("hash", "Checksums and compression.", [FUNCTIONS]);

module_functions! {
    extra_arguments: Refused;

    /// The SHA-256 digest of `s`, as 64 hexadecimal digits.
    /// ```zengl
    /// print strSub(sha256('abc'), 0, 16); // ba7816bf8f01cfea
    /// ```
    "sha256" [Reads] => fn(cx, s: &[u8]) -> Result<String> {
        let mut hasher = Sha256::new();
        in_stretches(cx, s, |piece| hasher.update(piece)).map(|()| hexadecimal(&hasher.finalize()))
    }

    /// The HMAC of `s` with SHA-256, as 64 hexadecimal digits.
    /// ```zengl
    /// print strSub(hmacSha256('Jefe', 'what do ya want for nothing?'), 0, 16); // 5bdcc146bf60754e
    /// ```
    "hmacSha256" [Reads] => fn(cx, key: &[u8], s: &[u8]) -> Result<String> {
        let mut mac = Hmac::<Sha256>::new_from_slice(key).map_err(|error| fault!("{error}"))?;
        in_stretches(cx, s, |piece| mac.update(piece)).map(|()| hexadecimal(&mac.finalize().into_bytes()))
    }

    /// The CRC-32 of `s` that ZIP and PNG use, an integer that is not negative.
    /// ```zengl
    /// print crc32('123456789'); // 3421780262
    /// ```
    "crc32" [Reads] => fn(_, s: &[u8]) -> i64 { crc32fast::hash(s).into() }

    /// `s` compressed, as a `.gz` file holds it.
    /// ```zengl
    /// print strLen(gzip(strRepeat('a', 9000))) < 100; // 1
    /// ```
    "gzip" [Reads] => fn(cx, s: &[u8]) -> Result<Str> { drain(cx, GzEncoder::new(s, Compression::default()), "gzip") }

    /// What a `.gz` file with the bytes `s` holds. Data that is damaged or cut short is an error.
    /// ```zengl
    /// print gunzip(gzip('hello')); // hello
    /// ```
    "gunzip" [Reads] => fn(cx, s: &[u8]) -> Result<Str> { drain(cx, MultiGzDecoder::new(s), "gzip") }

    /// `s` compressed without a header or checksum, as in a ZIP file.
    /// ```zengl
    /// print strLen(deflate('')); // 2
    /// ```
    "deflate" [Reads] => fn(cx, s: &[u8]) -> Result<Str> {
        drain(cx, DeflateEncoder::new(s, Compression::default()), "deflate")
    }

    /// Undoes `deflate`.
    /// ```zengl
    /// print inflate(deflate('hello')); // hello
    /// ```
    "inflate" [Reads] => fn(cx, s: &[u8]) -> Result<Str> { drain(cx, DeflateDecoder::new(s), "deflate") }
}

fn in_stretches(cx: &Context, bytes: &[u8], mut take: impl FnMut(&[u8])) -> Result<()> {
    bytes.chunks(STRETCH).try_for_each(|piece| cx.poll().map(|()| take(piece)))
}

fn hexadecimal(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(digit).collect()
}

fn drain<'v>(cx: &mut Context<'v>, mut stream: impl Read, format: &str) -> Result<Str<'v>> {
    let mut piece = [0; 1 << 14];
    cx.build_string(|cx, out| {
        loop {
            match stream
                .read(&mut piece)
                .map_err(|error| fault!("`s` is not valid {format} data: {error}"))?
            {
                0 => return Ok(()),
                count => cx.poll().and_then(|()| cx.append(out, &piece[..count]))?,
            }
        }
    })
}
