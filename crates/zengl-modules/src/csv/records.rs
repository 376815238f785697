//! Cuts text into records and fields.

use std::cell::RefCell;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use zengl_vm::Result;
use zengl_vm::module::Context;

const MOST_SPARE: usize = 4;

thread_local! {
    /// Readers by separator. Making one takes as long as reading a hundred rows.
    static SPARE: RefCell<Vec<(u8, Box<Reader>)>> = const { RefCell::new(Vec::new()) };
}

pub struct Records {
    separator: u8,
    /// `None` only while it is dropped.
    reader: Option<Box<Reader>>,
    /// The fields of the latest record, one after another, and where each ends. Both have room to spare.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    filled: usize,
    width: usize,
    is_complete: bool,
}

impl Records {
    pub fn new(separator: u8) -> Self {
        let spare = SPARE.with_borrow_mut(|spare| spare.extract_if(.., |it| it.0 == separator).next());
        let reader =
            spare.map_or_else(|| Box::new(ReaderBuilder::new().delimiter(separator).build()), |it| it.1);
        Self {
            separator,
            reader: Some(reader),
            bytes: vec![0; 256],
            ends: vec![0; 16],
            filled: 0,
            width: 0,
            is_complete: true,
        }
    }

    /// Takes text off `input`, and tells whether that has completed a record.
    #[inline]
    pub fn read(&mut self, cx: &Context, input: &mut &[u8]) -> Result<bool> {
        if std::mem::take(&mut self.is_complete) {
            (self.filled, self.width) = (0, 0);
        }
        while let Some(reader) = &mut self.reader
            && !input.is_empty()
            && !self.is_complete
        {
            let (result, read, bytes, ends) =
                reader.read_record(input, &mut self.bytes[self.filled..], &mut self.ends[self.width..]);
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

impl Drop for Records {
    fn drop(&mut self) {
        let Some(mut reader) = self.reader.take() else { return };
        reader.reset();
        SPARE.with_borrow_mut(|spare| {
            spare.truncate(MOST_SPARE - 1);
            spare.insert(0, (self.separator, reader));
        });
    }
}

fn double<T: Clone + Default>(cx: &Context, items: &mut Vec<T>) -> Result<()> {
    cx.check_size(2 * size_of_val(&items[..]))?;
    items.resize(2 * items.len(), T::default());
    Ok(())
}
