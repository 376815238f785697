//! Where in the script each instruction comes from. Only a profiled run keeps this.

use zengl_bytecode::Address;

use super::V;

#[derive(Default)]
pub(crate) struct Sites {
    /// Each site's instruction, and then the inlined calls that lead to it.
    pub chains: Vec<Vec<Address>>,
    /// The first value of each site. It has those up to the next.
    starts: Vec<V>,
    /// The first value that a pass has added.
    end: Option<V>,
}

impl Sites {
    pub fn begin(&mut self, start: V, chain: Vec<Address>) {
        self.starts.push(start);
        self.chains.push(chain);
    }

    pub fn finish(&mut self, end: V) {
        self.end = Some(end);
    }

    /// An index into `chains`.
    pub fn of(&self, value: V) -> Option<u32> {
        let begun = self.starts.partition_point(|&start| start <= value) as u32;
        begun.checked_sub(1).filter(|_| Some(value) < self.end)
    }
}
