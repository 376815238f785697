//! `Serde` gives back what it was sent.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zengl::{Jit, Serde};

use crate::plain;

#[derive(Serialize, Deserialize, PartialEq, Debug)]
enum Shape {
    Dot,
    Circle { radius: f64 },
    Line(i8, i8),
    Named(Option<char>),
}

#[derive(Serialize, Deserialize, PartialEq, Debug)]
#[serde(tag = "kind")]
enum Event {
    Key {
        is_down: bool,
        #[serde(flatten)]
        rest: BTreeMap<String, bool>,
    },
}

#[track_caller]
fn round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, shown: &str) {
    let mut vm = plain(Jit::Off, "fun both(v) return [v, f'{[v]}']; endfun");
    let (Serde(back), text): (Serde<T>, String) = vm.call("both", (Serde(&value),)).unwrap();
    assert_eq!((back, text), (value, format!("[{shown}]")));
}

#[test]
fn each_form_comes_back() {
    round_trip((f64::INFINITY, None::<i32>, [Some(1), None], true, ()), "[inf, null, [1, null], true, null]");
    round_trip(BTreeMap::from([(7, BTreeMap::<bool, u8>::new())]), "{7: {}}");
    round_trip(
        vec![Shape::Dot, Shape::Circle { radius: 0.5 }, Shape::Line(1, 2), Shape::Named(Some('é'))],
        "['Dot', {'Circle': {'radius': 0.5}}, {'Line': [1, 2]}, {'Named': 'é'}]",
    );
    round_trip(
        Event::Key { is_down: false, rest: [("alt".into(), true)].into() },
        "{'kind': 'Key', 'is_down': false, 'alt': true}",
    );
    round_trip(serde_json::json!({"a": [{}, [], null, 1.5]}), "{'a': [{}, [], null, 1.5]}");
}

#[test]
fn an_error_names_its_field() {
    let mut vm = plain(
        Jit::Off,
        "class C radius; endclass good = [{Circle: C{radius: 1}}, {Line: [6 / 2, 0]}]; bad = ['Dot', {Circle: {radius: 'x'}}]; ring = [0]; ring[0] = ring;",
    );
    assert_eq!(
        vm.global::<Serde<Vec<Shape>>>("good").unwrap().0,
        [Shape::Circle { radius: 1.0 }, Shape::Line(3, 0)]
    );
    assert!(
        vm.global::<Serde<Vec<Shape>>>("bad")
            .unwrap_err()
            .message()
            .starts_with("`[1].Circle.radius`: invalid type: string")
    );
    assert!(vm.global::<Serde<serde_json::Value>>("ring").unwrap_err().message().contains("nested"));
    assert!(
        vm.set_global("bad", Serde(BTreeMap::from([("n", u64::MAX)])))
            .unwrap_err()
            .message()
            .starts_with("`n`: ")
    );
}
