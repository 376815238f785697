//! Cuts text into records and fields.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use zengl_vm::Result;
use zengl_vm::module::Context;

pub struct Records {
    reader: Box<Reader>,
    /// The fields of the latest record, one after another, and where each ends. Both have room to spare.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    filled: usize,
    width: usize,
    is_complete: bool,
}

impl Records {
    pub fn new(separator: u8) -> Self {
        let reader = Box::new(ReaderBuilder::new().delimiter(separator).build());
        Self { reader, bytes: vec![0; 256], ends: vec![0; 16], filled: 0, width: 0, is_complete: true }
    }

    /// Takes text off `input`, and tells whether that has completed a record.
    #[inline]
    pub fn read(&mut self, cx: &Context, input: &mut &[u8]) -> Result<bool> {
        if std::mem::take(&mut self.is_complete) {
            (self.filled, self.width) = (0, 0);
        }
        while !input.is_empty() && !self.is_complete {
            let (result, read, bytes, ends) =
                self.reader.read_record(input, &mut self.bytes[self.filled..], &mut self.ends[self.width..]);
            (*input, self.filled, self.width) = (&input[read..], self.filled + bytes, self.width + ends);
            match result {
                ReadRecordResult::OutputFull => double(cx, &mut self.bytes)?,
                ReadRecordResult::OutputEndsFull => double(cx, &mut self.ends)?,
                ReadRecordResult::Record => self.is_complete = true,
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
            }
        }
        Ok(self.is_complete)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        self.ends[..self.width].iter().map(move |&end| &self.bytes[std::mem::replace(&mut start, end)..end])
    }

    /// Whether the record, whose text is `raw`, is an empty row. Quotes make one count.
    #[inline]
    pub fn is_blank(&self, raw: &[u8]) -> bool {
        self.bytes[..self.filled].iter().all(u8::is_ascii_whitespace) && !raw.contains(&b'"')
    }
}

fn double<T: Clone + Default>(cx: &Context, items: &mut Vec<T>) -> Result<()> {
    cx.check_size(2 * size_of_val(&items[..]))?;
    items.resize(2 * items.len(), T::default());
    Ok(())
}
