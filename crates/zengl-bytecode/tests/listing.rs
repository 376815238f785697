//! Listings, printed and written by hand.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use zengl_bytecode::listing::{Listing, assemble, quoted};
use zengl_bytecode::{Constant, FORMS, file};

const FORMAT_1: &[u8] = include_bytes!("../../../tests/formats/format-1.zlc");
const FORMAT_2: &[u8] = include_bytes!("../../../tests/formats/format-2.zlc");

#[test]
fn a_bare_listing_assembles_however_it_is_saved() {
    let text = "0 MOV AX 6;\n1 MOV BX 7;\n2 TIMES;\n3 MOV (2) AX;\n4 print (2);\n5 END;\n";
    let program = assemble(text).unwrap().program().clone();
    assert_eq!(program.globals.len(), 3);
    assert!(Listing::new(&program).to_string().ends_with(text));
    let untidy = format!(
        "\u{feff}// title\r\n\r\n{}",
        text.replace(' ', " \t").replace('\n', " // note\r\n").trim_end()
    );
    assert_eq!(assemble(&untidy).unwrap().program(), &program);
}

#[test]
fn annotations_and_source_lines_are_only_comments() {
    let program = file::decode(FORMAT_1).unwrap();
    let sources = [vec!["x = '\r0 END;\u{1b}[31m';"; 50]];
    let text = Listing { annotated: true, sources: &sources, ..Listing::new(&program) }.to_string();
    assert!(
        text.contains("// ---- fun describe ----")
            && text.contains("// calls\n")
            && !text.contains(['\r', '\u{1b}'])
    );
    assert_eq!(assemble(&text).unwrap().program(), &program);
}

#[test]
fn a_wrong_listing_gets_an_error_at_its_line() {
    for (text, line, message) in [
        ("", 1, "there is no code"),
        ("0 MOV AX 1;\n2 END;", 2, "expected instruction 1"),
        ("\n0 MINUS;", 2, "no instruction named `MINUS`"),
        ("0 PRINT AX;", 1, "it is spelt `print`"),
        ("0 MOV (0) BX;", 1, "expected `MOV reg source` or `MOV var AX`"),
        ("// title\r0 END;\r", 1, "CR alone"),
        ("0 END", 1, "ends in `;`"),
        ("0 END; 1 END;", 1, "one instruction a line"),
        ("0 print \"a;", 1, "not closed"),
        ("0 print 99999999999999999999;", 1, "64 bits"),
        ("0 print (4000000000);", 1, "too large"),
        ("0 PUSH_FIELD 0 \"x\";", 1, "no element access"),
        ("0 PUSH ARRAY_ITEM;\n1 RESET ARRAY_ITEM;\n2 PUSH_FIELD 0 null;", 3, "must be a string"),
        ("0 PUSH ARRAY_ITEM;\n1 RESET ARRAY_ITEM;\n2 PUSH_FIELD 0 \"x\";\n3 POP AX;", 4, "no value"),
        (".globl 0 \"a\"", 1, "`.global`"),
    ] {
        let error = assemble(text).err().unwrap();
        assert!(error.line == line && error.message.contains(message), "{text}: {error}");
    }
    assert_eq!(assemble("// jumps out\n0 MOV AX 1;\n\n1 JMP 9;\n2 END;").err().unwrap().line, 4);
}

#[test]
fn the_manual_explains_every_instruction() {
    let manual = include_str!("../../../docs/instructions.md").replace("\r\n", "\n");
    let table: String = FORMS
        .iter()
        .zip(0..)
        .map(|(form, opcode)| format!("| {opcode} | `{}` | {} |\n", form.usage(), form.explanation))
        .collect();
    assert!(manual.contains(&table), "docs/instructions.md should hold:\n{table}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn constants_read_back_exactly(bytes: Vec<u8>, text: String, float in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL) {
        let bytes = [bytes, text.into_bytes()].concat();
        let verified = assemble(&format!("0 print {};\n1 print {float:?};\n2 END;", quoted(&bytes))).unwrap();
        prop_assert_eq!(&verified.program().constants, &[Constant::String(bytes.into()), Constant::Float(float)]);
    }

    #[test]
    fn an_edited_listing_is_refused_at_a_line_or_survives(
        format in select(vec![FORMAT_1, FORMAT_2]),
        at: Index,
        word in select(vec!["", "AX", "(1)", "loc(9)", "0", "-1", "4294967295", "1.5", "\"", "\"\\x\"", ";", "\n", ".line", ".class", "cap(0)", "null", "+9:9", "JMP", "名"]),
    ) {
        let listing = Listing::new(&file::decode(format).unwrap()).to_string();
        let mut words: Vec<&str> = listing.split(' ').collect();
        *at.get_mut(&mut words) = word;
        let edited = words.join(" ");
        match assemble(&edited) {
            Ok(verified) => prop_assert_eq!(&file::decode(&file::encode(verified.program())).unwrap(), verified.program()),
            Err(error) => prop_assert!((1..=edited.lines().count()).contains(&error.line)),
        }
    }
}
