//! How C passes scalars, on x86-64 outside Windows and on AArch64 outside Apple's systems.
//!
//! There, integers and floats each fill their own registers in order, and the rest go on the stack in order, a word each. So
//! one Rust signature with all those registers and some stack can call, or be called as, any function of scalars. libffi knows
//! more platforms, but needs `make` to build, and takes several times as long for a call.

/// Words that are passed as integers: those in registers, and then the stack.
pub const WORDS: usize = 32;
const INTEGER_REGISTERS: usize = if cfg!(target_arch = "x86_64") { 6 } else { 8 };
pub const FLOAT_REGISTERS: usize = 8;

/// The bits of all arguments. A `float` is the low half of its word.
#[derive(Clone, Copy)]
pub struct Frame {
    pub words: [u64; WORDS],
    pub floats: [u64; FLOAT_REGISTERS],
}

#[derive(Clone, Copy)]
pub enum Slot {
    Word(usize),
    Float(usize),
}

/// Gives each argument in turn its slot.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    integers: usize,
    floats: usize,
    stacked: usize,
}

impl Layout {
    /// `None` if the frame is full.
    pub fn next(&mut self, is_float: bool) -> Option<Slot> {
        let take = |count: &mut usize| std::mem::replace(count, *count + 1);
        match is_float {
            true if self.floats < FLOAT_REGISTERS => Some(Slot::Float(take(&mut self.floats))),
            false if self.integers < INTEGER_REGISTERS => Some(Slot::Word(take(&mut self.integers))),
            _ => (self.words() < WORDS).then(|| Slot::Word(INTEGER_REGISTERS + take(&mut self.stacked))),
        }
    }

    /// How many of a frame's words matter.
    pub fn words(self) -> usize {
        INTEGER_REGISTERS + self.stacked
    }
}

impl Frame {
    pub const EMPTY: Self = Self { words: [0; _], floats: [0; _] };

    #[inline(always)]
    pub fn at(&mut self, slot: Slot) -> &mut u64 {
        match slot {
            Slot::Word(index) => &mut self.words[index],
            Slot::Float(index) => &mut self.floats[index],
        }
    }

    /// Calls the function at `address`, and gives the bits of its result.
    ///
    /// # Safety
    /// The function takes what `layout` has placed, and gives a float just if `gives_float`.
    #[inline(always)]
    pub unsafe fn call(&self, address: usize, layout: Layout, gives_float: bool) -> u64 {
        unsafe {
            if gives_float {
                self.call_giving::<f64>(address, layout).to_bits()
            } else {
                self.call_giving(address, layout)
            }
        }
    }

    #[inline(always)]
    unsafe fn call_giving<T>(&self, address: usize, layout: Layout) -> T {
        // As a variadic call, it also tells such a callee that the float registers are in use.
        let function: unsafe extern "C" fn(u64, ...) -> T =
            unsafe { std::mem::transmute(std::ptr::with_exposed_provenance::<()>(address)) };
        let [a, b, c, d, e, f, g, h] = self.floats.map(f64::from_bits);
        macro_rules! with_words {
            ($($index:literal)*) => { unsafe { function($(self.words[$index],)* a, b, c, d, e, f, g, h) } };
        }
        match layout.words() {
            ..=8 => with_words!(0 1 2 3 4 5 6 7),
            _ => {
                with_words!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
            }
        }
    }
}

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

macro_rules! entry {
    ($($word:ident)*; $($float:ident)*) => {
        extern "C" fn entry<R: Receiver, T: FromBits, const ROW: usize, const COLUMN: usize>($($word: u64,)* $($float: f64),*) -> T {
            T::from_bits(arrive::<R>(ROW * 32 + COLUMN, &[$($word),*], &[$($float),*]))
        }
    };
}
entry!(a b c d e f g h i j k l m n o p; q r s t u v w x);

#[inline(never)]
fn arrive<R: Receiver>(entry: usize, words: &[u64; ENTRY_WORDS], floats: &[f64; FLOAT_REGISTERS]) -> u64 {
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
