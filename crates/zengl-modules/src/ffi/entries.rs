//! A fixed number of C functions, each of which can be called as any function of scalars.

use super::abi::{FLOAT_REGISTERS, Frame};

/// The words that an entry receives. Those that its caller has not passed are whatever is there.
pub const ENTRY_WORDS: usize = 16;
/// Entries from this one on give a float.
pub const FIRST_FLOAT_ENTRY: usize = 448;
pub const ENTRIES: usize = 512;

/// What C's calls of an entry arrive at.
pub trait Receiver {
    /// Gives the bits of the result.
    fn receive(entry: usize, frame: &mut Frame) -> u64;
}

#[cfg_attr(windows, allow(dead_code))]
trait FromBits {
    fn from_bits(bits: u64) -> Self;
}

impl FromBits for u64 {
    fn from_bits(bits: u64) -> Self {
        bits
    }
}

impl FromBits for f64 {
    fn from_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }
}

#[cfg(not(all(windows, target_arch = "x86_64")))]
macro_rules! entry {
    ($($word:ident)*; $($float:ident)*) => {
        extern "C" fn entry<R: Receiver, T: FromBits, const ROW: usize, const COLUMN: usize>($($word: u64,)* $($float: f64),*) -> T {
            T::from_bits(arrive::<R>(ROW * 32 + COLUMN, &[$($word),*], &[$($float),*]))
        }
    };
}
#[cfg(not(all(windows, target_arch = "x86_64")))]
entry!(a b c d e f g h i j k l m n o p; q r s t u v w x);

/// No signature can name both registers of a position. The integer ones go to the room that the caller has left for them, just
/// below its other arguments, and the result goes to both kinds.
#[cfg(all(windows, target_arch = "x86_64"))]
#[unsafe(naked)]
extern "C" fn entry<R: Receiver, T: FromBits, const ROW: usize, const COLUMN: usize>() -> T {
    std::arch::naked_asm!(
        "mov [rsp + 8], rcx; mov [rsp + 16], rdx; mov [rsp + 24], r8; mov [rsp + 32], r9",
        "sub rsp, 72",
        "movq [rsp + 32], xmm0; movq [rsp + 40], xmm1; movq [rsp + 48], xmm2; movq [rsp + 56], xmm3",
        "mov ecx, {entry}; lea rdx, [rsp + 80]; lea r8, [rsp + 32]",
        "call {arrive}",
        "movq xmm0, rax",
        "add rsp, 72",
        "ret",
        entry = const ROW * 32 + COLUMN,
        arrive = sym arrive::<R>,
    )
}

#[inline(never)]
extern "C" fn arrive<R: Receiver>(
    entry: usize,
    words: &[u64; ENTRY_WORDS],
    floats: &[f64; FLOAT_REGISTERS],
) -> u64 {
    let mut frame = Frame { floats: floats.map(f64::to_bits), ..Frame::EMPTY };
    frame.words[..ENTRY_WORDS].copy_from_slice(words);
    R::receive(entry, &mut frame)
}

/// The address of one of a fixed number of C functions. They need no memory that is both written and run.
pub fn entry_address<R: Receiver>(index: usize) -> usize {
    fn in_row<R: Receiver, T: FromBits, const ROW: usize>(column: usize) -> *const () {
        macro_rules! columns {
            ($($column:literal)*) => { match column { $($column => entry::<R, T, ROW, $column> as _,)* _ => entry::<R, T, ROW, 31> as _ } };
        }
        columns!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30)
    }
    macro_rules! rows {
        ($($row:literal)*) => {
            match index / 32 { $($row => in_row::<R, u64, $row>,)* 14 => in_row::<R, f64, 14>, _ => in_row::<R, f64, 15> }
        };
    }
    rows!(0 1 2 3 4 5 6 7 8 9 10 11 12 13)(index % 32).expose_provenance()
}
