//! What the verifier derives about closures, classes and handlers, and what it refuses.

use zengl_bytecode::listing::{ListingError, assemble};
use zengl_bytecode::{Capture, ClassId, ConstantId, FunctionId, Variable, Verified};

/// Numbers the instructions, which are separated by `;`.
fn verified(directives: &str, code: &str) -> Result<Verified, ListingError> {
    let lines: String =
        code.split(';').zip(0..).map(|(text, address)| format!("{address} {text};\n")).collect();
    assemble(&format!("{directives}\n{lines}"))
}

#[test]
fn a_function_has_the_captures_of_its_closure() {
    let code = "CLOSURE 4; CAP_VALUE (0); CAP_SHARED (1); END; FUNARG 0; MOV AX cap(0); MOV cap(1) AX; RET";
    let program = verified("", code).unwrap();
    let capture = |global, is_shared| Capture { variable: Variable::Global(global), is_shared };
    assert!(program.captures(FunctionId(1)).eq([capture(0, false), capture(1, true)]));
    assert_eq!((program.width(0), program.takes_addresses()), (3, true));
}

#[test]
fn no_name_leads_to_an_anonymous_function() {
    let listing = "0 CLOSURE 2;\n1 END;\n.fun \"a\"\n2 FUNARG 0;\n3 RET;\n.fun \"b\"\n4 FUNARG 0;\n5 RET;";
    let program = assemble(listing).unwrap();
    assert_eq!([b"a", b"b"].map(|name| program.function_named(name)), [None, Some(FunctionId(2))]);
}

#[test]
fn each_instruction_has_its_innermost_handler() {
    let program = verified("", "PUSH AX; TRY 7; TRY 5; PUSH AX; THROW; END_TRY; END; POP AX; END").unwrap();
    let handlers = (0..9).map(|address| program.handler_at(address).map(|handler| handler.address));
    assert!(handlers.eq([None, None, Some(7), Some(5), Some(5), Some(7), None, None, None]));
    assert_eq!(program.shape(program.handler_at(4).unwrap().shape).depth, 1);
}

#[test]
fn an_instance_takes_its_values_in_the_order_named() {
    let program =
        verified(r#".class 0 "P" "x" "y" "z""#, r#"PUSH AX; PUSH AX; NEW_INSTANCE 0 "z x"; END"#).unwrap();
    assert_eq!(program.instance_slots(ClassId(0), ConstantId(0)), [2, 0]);
    assert_eq!(program.shape_at(3).unwrap().depth, 0);
}

#[test]
fn unsafe_code_is_refused() {
    const CALL: &str = "PUSH ARG; PUSH LOC; RESET ARGTMP; PUSH 7; MOV ARG ARGTMP; RESET LOC";
    let closure = |body| format!("CLOSURE 3; CAP_VALUE (0); END; FUNARG 0; {body}; RET");
    let class = r#".class 0 "P" "x""#;
    for (directives, code, message) in [
        ("", &*closure("print cap(1)"), "no cap(1)"),
        ("", &closure("MOV cap(0) AX"), "can only be read"),
        ("", &closure("ADDR cap(0)"), "can only be read"),
        ("", &closure("CLOSURE 7; CAP_SHARED cap(0); RET; FUNARG 0"), "can only be read"),
        ("", &closure("RENEW cap(0)"), "cannot be renewed"),
        ("", &closure("CLOSURE 3"), "already"),
        ("", &closure("FUNCTION 3"), "only through its CLOSURE"),
        (&format!("{class}\n.method 0 \"m\" 3"), &closure("RET"), "only through its CLOSURE"),
        ("", &format!("{CALL}; JMP 9; CLOSURE 9; END; FUNARG 0; RET"), "only through its CLOSURE"),
        ("", "CLOSURE 3; CAP_VALUE loc(0); END; FUNARG 0; RET", "no loc(0)"),
        ("", "JMP 2; CLOSURE 4; CAP_VALUE (0); END; FUNARG 0; RET", "only after a CLOSURE"),
        ("", "CLOSURE 1; END", "no FUNARG"),
        ("", &format!("{CALL}; CALL_VALUE null; END"), "no value"),
        ("", &format!("{CALL}; CALL_METHOD \"m\"; END"), "needs its object"),
        ("", "PUSH AX; NEW_MAP 1; END", "not 2 values"),
        ("", "PUSH AX; TRY 3; NEW_ARRAY 1; END", "not 1 values"),
        ("", "PUSH AX; TRY 3; POP AX; END", "no value"),
        ("", "TRY 1; END", "another stack"),
        ("", "END_TRY; END", "no handler"),
        ("", "PUSH ARRAY_ITEM; RESET ARRAY_ITEM; TRY 4; END; END", "TRY cannot stand"),
        ("", "NEW_INSTANCE 0 \"\"; END", "no such class"),
        (class, "PUSH AX; NEW_INSTANCE 0 \"y\"; END", "no field"),
        (class, "PUSH AX; PUSH AX; NEW_INSTANCE 0 \"x x\"; END", "twice"),
        (r#".class 0 "P" "x" "x""#, "END", "twice"),
    ] {
        let error = verified(directives, code).unwrap_err();
        assert!(error.message.contains(message), "{code}: {error}");
    }
}
