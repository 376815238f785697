//! The functions of `builtin` for random numbers. All use a cryptographic generator that the system seeds.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use zengl_vm::module::Str;
use zengl_vm::{Result, module_functions};

use crate::characters;
use crate::entropy::draw;

module_functions! {
    extra_arguments: Ignored;

    /// A random integer from 0 to 2147483647.
    /// ```zengl
    /// print bltRandom() >= 0; // 1
    /// ```
    "bltRandom" [Reads] => fn(cx) -> Result<i64> { draw(cx, |source| (source.random::<u32>() >> 1).into()) }

    /// A random integer between the two, in either order. Both are included, and all are equally likely.
    /// ```zengl
    /// die = bltRand(1, 6);
    /// print die >= 1 && die <= 6; // 1
    /// ```
    "bltRand" [Reads] => fn(cx, n1: i64, n2: i64) -> Result<i64> {
        draw(cx, |source| source.random_range(n1.min(n2)..=n1.max(n2)))
    }

    /// `n` characters, each drawn evenly from those of `chars`. The source is cryptographically secure.
    /// ```zengl
    /// print bltStrLen(bltRandomStr('0123456789abcdef', 32)); // 32
    /// ```
    "bltRandomStr" [Reads] => fn(cx, chars: &[u8], n: i64) -> Result<Str> {
        cx.check_size(chars.len() * size_of::<&[u8]>())?;
        let choices: Vec<&[u8]> = characters::split(chars).collect();
        let count = if choices.is_empty() { 0 } else { n.max(0) as usize };
        let mut source = draw(cx, StdRng::from_rng)?;
        cx.build_string(|cx, out| {
            cx.reserve(out, count)?;
            (0..count).try_for_each(|_| {
                cx.poll()?;
                cx.append(out, choices[source.random_range(..choices.len())])
            })
        })
    }
}
