//! The `.zlc` file: old ones still load, and no damage gets past the decoder and the verifier.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use zengl_bytecode::file::{FileError, decode, encode};
use zengl_bytecode::listing::{Listing, assemble};
use zengl_bytecode::{Entry, FORMS, Instruction, verify};

const FORMAT_1: &[u8] = include_bytes!("../../../tests/formats/format-1.zlc");
const FORMAT_2: &[u8] = include_bytes!("../../../tests/formats/format-2.zlc");

/// A file with a true header around any body.
fn with_header(body: &[u8]) -> Vec<u8> {
    [&FORMAT_2[..8], &(body.len() as u64).to_le_bytes(), &crc32fast::hash(body).to_le_bytes(), body].concat()
}

#[test]
fn format_1_loads_and_lists() {
    let program = decode(FORMAT_1).unwrap();
    assert_eq!(program.files, ["tour.zl"]);
    assert_eq!(program.functions[0].name, "Point.shift");
    let verified = assemble(&Listing::new(&program).to_string()).unwrap();
    assert_eq!(verified.program(), &program);
    let field = program.code.iter().position(|&each| each == Instruction::PushInteger(1)).unwrap();
    assert_eq!(verified.shape_at(field as u32 + 1).unwrap().top, Entry::Field(1, None));
}

#[test]
fn format_2_loads_and_is_written_back_the_same() {
    const FORMS_OF_FORMAT_1: usize = 67;
    let program = decode(FORMAT_2).unwrap();
    for form in &FORMS[FORMS_OF_FORMAT_1..] {
        assert!(program.code.iter().any(|each| each.form() == form), "the sample lacks {}", form.usage());
    }
    assert_eq!(encode(&program), FORMAT_2);
    assert_eq!(with_header(&FORMAT_2[20..]), FORMAT_2);
    assert_eq!(assemble(&Listing::new(&program).to_string()).unwrap().program(), &program);
}

#[test]
fn every_cut_and_every_changed_byte_is_noticed() {
    for at in 1..FORMAT_2.len() {
        assert_eq!(decode(&FORMAT_2[..at]), Err(FileError::Truncated));
        let mut changed = FORMAT_2.to_vec();
        changed[at] ^= 0x10;
        assert!(decode(&changed).is_err());
    }
}

#[test]
fn other_files_are_told_apart() {
    assert_eq!(decode(b""), Err(FileError::NotCompiled));
    assert_eq!(decode(b"print 1;"), Err(FileError::NotCompiled));
    assert_eq!(decode(b"\x7fZLC\x09\0\0\0"), Err(FileError::Version(9)));
    assert_eq!(decode(&[FORMAT_2, b"\n"].concat()), Err(FileError::Damaged));
    assert_eq!(decode(&with_header(&[&FORMAT_2[20..], b"\0"].concat())), Err(FileError::Damaged));
}

#[test]
fn false_lengths_allocate_nothing() {
    let huge = [0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f];
    for before in [&[0][..], &[0, 0], &[0, 0, 1, 2], &[0xfc, 0xff, 0xff, 0xff, 0xff, 0]] {
        assert_eq!(decode(&with_header(&[before, &huge].concat())), Err(FileError::Damaged));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_decodes_can_be_listed_verified_and_written(edits in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        let mut body = FORMAT_2[20..].to_vec();
        for (at, byte) in edits {
            *at.get_mut(&mut body) = byte;
        }
        if let Ok(program) = decode(&with_header(&body)) {
            let listing = Listing { annotated: true, ..Listing::new(&program) }.to_string();
            prop_assert!(listing.lines().count() >= program.code.len());
            let written = encode(&program);
            prop_assert_eq!(&encode(&decode(&written).unwrap()), &written);
            _ = verify(program);
        }
    }
}
