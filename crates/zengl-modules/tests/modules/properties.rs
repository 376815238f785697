//! Seeded properties of the parsers: formats, JSON, templates and patterns.

use proptest::prelude::*;
use zengl_vm::module::Root;
use zengl_vm::{FaultKind, Result, Vm};

use crate::harness::{bytes, call, call_on_text, cell, new_vm, seeded, text, unlimited, value};

/// Bad input is an ordinary error that names the function.
fn assert_orderly<T>(function: &str, outcome: Result<T>) {
    if let Err(fault) = outcome {
        assert!(fault.kind() == FaultKind::Error && fault.message().starts_with(function), "{fault}");
    }
}

/// JSON as the encoder writes it.
fn json() -> impl Strategy<Value = String> {
    let scalar = prop_oneof![
        any::<i64>().prop_map(|n| n.to_string()),
        "-?[1-9][0-9]{0,3}\\.(5|25|125)",
        r#""([a-c é中]|\\["\\/bfnrt]|\\u001[0-9a-f]){0,20}""#,
    ];
    scalar.prop_recursive(4, 40, 5, |item| {
        let members = proptest::collection::btree_map("[a-c]{0,2}", item.clone(), 1..4);
        prop_oneof![
            proptest::collection::vec(item, 0..5).prop_map(|items| format!("[{}]", items.join(","))),
            members.prop_map(|members| {
                let members: Vec<_> = members.iter().map(|(key, item)| format!("\"{key}\":{item}")).collect();
                format!("{{{}}}", members.join(","))
            }),
        ]
    })
}

fn decode(vm: &mut Vm, json: impl AsRef<[u8]>) -> Result<Root> {
    let json = text(vm, json);
    call(vm, "bltJsonDecode", &[&json])
}

fn render(template: &str, data: &str) -> Result<Vec<u8>> {
    thread_local!(static VM: std::cell::RefCell<Box<Vm>> = new_vm(unlimited()).into());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, template).unwrap();
    VM.with_borrow_mut(|vm| {
        let arguments = [text(vm, file.path().to_str().unwrap()), decode(vm, data)?];
        call(vm, "bltMustacheFileRender", &arguments.each_ref()).map(|page| bytes(vm, &page))
    })
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn json_survives_a_round_trip(json in json()) {
        let vm = &mut new_vm(unlimited());
        let value = decode(vm, &json).unwrap();
        let encoded = call(vm, "bltJsonEncode", &[&value]).unwrap();
        prop_assert_eq!(bytes(vm, &encoded), json.into_bytes());
    }

    #[test]
    fn floats_and_any_text_survive_json(x in proptest::num::f64::NORMAL | proptest::num::f64::SUBNORMAL, blob in "(?s).*") {
        let vm = &mut new_vm(unlimited());
        let [x_back, blob_back] = [value(vm, x), text(vm, &blob)].map(|value| {
            let json = call(vm, "bltJsonEncode", &[&value]).unwrap();
            call(vm, "bltJsonDecode", &[&json]).unwrap()
        });
        prop_assert_eq!(vm.inspect(|cx| x_back.get_as::<f64>(cx).unwrap()), x);
        prop_assert_eq!(bytes(vm, &blob_back), blob.into_bytes());
    }

    #[test]
    fn cut_json_is_an_error(json in json(), cut: proptest::sample::Index) {
        let json = format!("[{json}]").into_bytes();
        prop_assert!(decode(&mut new_vm(unlimited()), &json[..cut.index(json.len())]).is_err());
    }

    #[test]
    fn any_json_is_handled(json in r#"([\[\]{},:" \\/*.eE-]|\\u[dD]?[0-9a-f]{0,4}|[0-9]{1,21}|null|true|"a":){0,14}"#) {
        assert_orderly("bltJsonDecode", decode(&mut new_vm(unlimited()), json));
    }

    #[test]
    fn any_format_is_handled(format in r"(%|%%|[-+ #0*.\[\]^lh]|[0-9]{1,3}|[dixcsfganp]|中){0,10}", input in "[-0-9a-fx. 中]{0,12}") {
        let vm = &mut new_vm(unlimited());
        let (format, input, cell) = (&text(vm, format), &text(vm, input), &cell(vm));
        let (small, large) = (&value(vm, -7_i64), &value(vm, 1e300));
        assert_orderly("sscanf", call(vm, "sscanf", &[input, format, cell, cell, cell]));
        assert_orderly("sprintf", call(vm, "sprintf", &[format, small, input, large]));
        assert_orderly("bltStr", call(vm, "bltStr", &[large, format]));
        assert_orderly("bltDate", call(vm, "bltDate", &[format, small]));
    }

    #[test]
    fn any_pattern_is_handled(pattern in r"([()\[\]{}|*+?^$.,:<>=!#-]|\\[a-zA-Z0-9]?|\(\?|[a1é]){0,9}", flags in "i?u?") {
        let vm = &mut new_vm(unlimited());
        assert_orderly("pcreReplace", call_on_text(vm, "pcreReplace", &[&pattern, "{1}", "a1é\n(a)\n", &flags]));
    }

    #[test]
    fn any_template_is_handled(template in r"(\{\{|\}\}|[{}#^/&!>= .\n]|a|b|\{\{#a\}\}|\{\{/a\}\}){0,12}") {
        assert_orderly("bltMustacheFileRender", render(&template, r#"{"a": [{"a": [1], "b": "<"}, 2], "b": 0}"#));
    }

    #[test]
    fn a_section_repeats_its_text(body in "[a-z }<\r\n]{0,12}", count in 0..5_usize) {
        let data = format!("{{\"rows\": [{}]}}", "1,".repeat(count));
        let page = render(&format!("{{{{#rows}}}}{body}{{{{/rows}}}}"), &data).unwrap();
        prop_assert_eq!(page, body.repeat(count).into_bytes());
    }
}
