//! The functions of `builtin` for arrays and variables.

use zengl_vm::module::{Argument, Array, Passed, Reference, Rest, Str, Value};
use zengl_vm::{Result, Tag, module_functions};

use super::value_if_set;

module_functions! {
    extra_arguments: Ignored;

    /// A new list of the values, of which there may be none.
    /// ```zengl
    /// print array('a', 'b')[1]; // b
    /// ```
    "array" | "bltArray" [Reads, NewArray] => fn(cx, v: Rest) -> Result<Array> { cx.new_list(v.0) }

    /// Stores the values in slots 0, 1, ... of `arr`. Other slots and all keys stay.
    /// ```zengl
    /// row = [1, 2, 3];
    /// bltSetArray(row, 'a', 'b');
    /// print strJoin(row, ''); // ab3
    /// ```
    "bltSetArray" [Writes] => fn(cx, arr: Array, v: Rest) -> Result<()> {
        // A value may be a reference to a slot that is about to change.
        cx.new_list(v.0)?.elements().try_for_each(|(index, value)| arr.set(cx, index, value))
    }

    /// Makes each variable or element, given as `&place`, unset. If it holds a reference, only the reference
    /// goes. Elements that were stored by number do not move, and a key is given up.
    /// ```zengl
    /// row = [1, 2, 3];
    /// unset(&row[1]);
    /// print bltCount(row), row[2]; // 2 3
    /// ```
    "unset" | "bltUnset" [Writes] => fn(cx, place: Rest<1>) -> Result<()> {
        place.0.iter().try_for_each(|&place| Reference::check(place, "place")?.unset(cx))
    }

    /// Whether the variable or element, at the end of any chain of references, is unset or null.
    /// ```zengl
    /// zero = 0;
    /// print bltIsNone(&zero), bltIsNone(&other); // 0 1
    /// ```
    "bltIsNone" [Reads] => fn(_, r: Reference) -> Result<bool> { Ok(r.get()?.is_none_or(Value::is_null)) }

    /// The number of elements of an array or a map, the length of a string, and else 0.
    /// ```zengl
    /// print bltCount([4, 5]), bltCount('abc'); // 2 3
    /// ```
    "bltCount" [Reads, Count] => fn(_, v: Value) -> usize {
        v.as_table().map(Array::count).or(v.as_str().map(Str::len)).unwrap_or(0)
    }

    /// The number of elements.
    /// ```zengl
    /// sparse[100] = 1;
    /// print bltGetArrayNNCount(sparse); // 1
    /// ```
    "bltGetArrayNNCount" [Reads] => fn(_, arr: Array) -> usize { arr.count() }

    /// Finds the first element of `v` at slot `i` or later, stores its key (or else slot number) and its value,
    /// sets `i` to the next slot and gives true. Gives false when there is none. With three arguments, the third gets
    /// the value. `for(key, value in v)` does the same.
    /// ```zengl
    /// ages = {Li: 30};
    /// for(i = 0; bltIterArray(ages, &i, &name, &age);) print name + ' ' + age; endfor // Li 30
    /// ```
    "bltIterArray" [Writes, Iterate] => fn(
        cx, v: Value, i: Reference, key: Reference, value: Option<Reference>,
    ) -> Result<bool> {
        let from = i64::check(i.into(), "i")?;
        let Some(array) = v.as_table() else { return Ok(false) };
        let Some(index) = array.next_set(from as u64) else { return Ok(false) };
        let element = array.get(index)?;
        if value.is_some() {
            key.store(cx, array.name_of(index))?;
        }
        value.unwrap_or(key).store(cx, element)?;
        i.store(cx, index as i64 + 1).map(|()| true)
    }

    /// `'null'`, `'bool'`, `'int'`, `'float'`, `'string'`, `'array'`, `'map'`, `'function'`, `'pointer'`, or `'object'` for something of
    /// the host's; `'none'` for a reference to something unset.
    /// ```zengl
    /// print typeOf(1 / 2), typeOf(&nothing); // float none
    /// ```
    "typeOf" [Reads, KindName] => fn(cx, v: Passed) -> Result<Str> {
        cx.new_string(value_if_set(v)?.map_or(Tag::Unset, Value::tag).name().as_bytes())
    }

    /// The name of the class of an instance; null for anything else.
    /// ```zengl
    /// class Point x; y; endclass
    /// print classOf(Point{x: 1, y: 2}), show(classOf([1, 2])); // Point null
    /// ```
    "classOf" [Reads] => fn(_, v: Value) -> Option<&str> { v.as_table().and_then(Array::class_name) }
}
