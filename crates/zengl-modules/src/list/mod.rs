//! The module `list`.

mod callbacks;
mod order;
mod queries;
mod sort;

pub use order::{Difference, difference};
pub use sort::by_value as sorted;
use zengl_vm::module::{Array, Rest, Root, Value, wrong_type};
use zengl_vm::{Module, Result, fault, module, module_functions};

use crate::callback::callee;
use crate::string::part;

pub const MODULE: Module = module!(
    "list",
    "Stacks, slices, searching, mapping, grouping and sorting.

The *elements* of an array are its set slots in slot order, with references followed. A *list* has elements in
slots 0 to n-1 and no keys. `listPush`, `listPop`, `listInsert` and `listRemove` change their argument, which
must be an array already (`[]` makes one); the others leave it alone. A map goes wherever no slot numbers are needed.

`f` and `key` are functions, or the names of functions, that get one element.",
    [FUNCTIONS, callbacks::FUNCTIONS, queries::FUNCTIONS]
);

/// The index of the element that `key` names: in an array a string or an integer, and in a map any key.
fn find<'v>(array: Array<'v>, key: Value<'v>) -> Result<Option<u64>> {
    let index = match key.as_int() {
        Some(index) if !array.is_map() => index.try_into().ok(),
        None if !array.is_map() && key.as_str().is_none() => {
            return Err(wrong_type("key", "a string or an integer", key));
        }
        _ => array.find(key),
    };
    Ok(index.filter(|&index| array.element(index).is_some()))
}

module_functions! {
    extra_arguments: Refused;

    /// Stores the values after the last slot that has a value or a key. Gives the new number of elements.
    /// ```zengl
    /// stack = ['a'];
    /// print listPush(stack, 'b', 'c'); // 3
    /// ```
    "listPush" [Writes, Push] => fn(cx, arr: Array, v: Rest<1>) -> Result<usize> {
        arr.trim(cx)?;
        v.0.iter().try_for_each(|value| arr.push(cx, value.read()?))?;
        Ok(arr.count())
    }

    /// Removes the last element, with its slot and key, and gives it. No element is an error.
    /// ```zengl
    /// print listPop([1, 2, 3]); // 3
    /// ```
    "listPop" [Writes, Pop] => fn(cx, arr: Array) -> Result<Value> {
        arr.pop(cx)?.ok_or_else(|| fault!("the array has no elements"))
    }

    /// Stores `v` in slot `n`, after moving that slot and the later ones up by one, with their keys. `n` runs
    /// from 0 to the slot that `listPush` would use. Gives the new number of elements.
    /// ```zengl
    /// row = ['a', 'c'];
    /// listInsert(row, 1, 'b');
    /// print strJoin(row, ''); // abc
    /// ```
    "listInsert" [Writes] => fn(cx, arr: Array, n: usize, v: Value) -> Result<usize> {
        let end = arr.trim(cx)?;
        if n as u64 > end {
            return Err(fault!("`n` is {n}, but must be from 0 to {end}"));
        }
        arr.insert(cx, n as u64, v).map(|()| arr.count())
    }

    /// Removes the element with that key or slot number, and gives it. After a slot number, the later slots move down by
    /// one, with their keys. No such element is an error.
    /// ```zengl
    /// row = ['a', 'b', 'c'];
    /// print listRemove(row, 0) + row[0]; // ab
    /// ```
    "listRemove" [Writes] => fn(cx, arr: Array, key: Value) -> Result<Value> {
        let missing = || fault!("there is no such element");
        if arr.is_map() || key.as_str().is_some() {
            return arr.remove_key(cx, key)?.ok_or_else(missing)?.read();
        }
        let index = find(arr, key)?.ok_or_else(missing)?;
        let value = arr.get(index)?;
        arr.remove(cx, index)?;
        arr.trim(cx).map(|_| value)
    }

    /// Whether there is an element with that key or slot number.
    /// ```zengl
    /// stock = {tea: 0};
    /// print listHasKey(stock, 'tea'), listHasKey(stock, 'rice'); // 1 0
    /// ```
    "listHasKey" [Reads, HasKey] => fn(_, arr: Array, key: Value) -> Result<bool> { Ok(find(arr, key)?.is_some()) }

    /// A new list: each element's key, or its slot number when it has none.
    /// ```zengl
    /// row = ['x'];
    /// row['name'] = 'y';
    /// print strJoin(listKeys(row), ' '); // 0 name
    /// ```
    "listKeys" [Reads] => fn(cx, arr: Array) -> Result<Array> {
        cx.collect_list(arr.count(), arr.entries().map(|(name, _)| name))
    }

    /// A new list of the elements.
    /// ```zengl
    /// sparse[7] = 'x';
    /// print listValues(sparse)[0]; // x
    /// ```
    "listValues" [Reads] => fn(cx, arr: Array) -> Result<Array> { arr.elements_in(cx, 0..arr.count(), false) }

    /// A new list of the elements, last first.
    /// ```zengl
    /// print strJoin(listReverse([1, 2, 3]), ''); // 321
    /// ```
    "listReverse" [Reads] => fn(cx, arr: Array) -> Result<Array> {
        arr.elements_in(cx, 0..arr.count(), true)
    }

    /// A new list of at most `n` elements (default: the rest) from number `start`, which counts from the end
    /// when it is negative.
    /// ```zengl
    /// print strJoin(listSlice([1, 2, 3, 4], -3, 2), ''); // 23
    /// ```
    "listSlice" [Reads] => fn(cx, arr: Array, start: i64, n: Option<usize>) -> Result<Array> {
        arr.elements_in(cx, part(arr.count(), start, n), false)
    }

    /// A new list of the elements in ascending order. The sort is stable.
    ///
    /// Without `compare` it takes all numbers (no NaN), all strings (by bytes) or all lists (element by element). `compare` is a
    /// function, or the name of one, that gets two elements. It gives whether the first goes first; or a number, which is
    /// negative when the first goes first, positive when it goes last, and 0 for a tie.
    /// ```zengl
    /// fun longestFirst(a, b) return bltStrLen(b) - bltStrLen(a); endfun
    /// words = ['pear', 'fig', 'banana'];
    /// print strJoin(listSort(words), ' ');                 // banana fig pear
    /// print strJoin(listSort(words, longestFirst), ' ');   // banana pear fig
    /// ```
    "listSort" [Reenters] => fn(caller, arr: Array, compare: Option<Value>) -> Result<Root> {
        let Some(compare) = compare else {
            return caller.scope(|cx| {
                let array = arr.get_as(cx)?;
                sort::by_value(cx, array).map(|sorted| cx.root(sorted))
            });
        };
        let function = callee(caller, &compare, "compare")?;
        sort::by_function(caller, arr, &function)
    }

    /// A new array, or map, with the same elements in the same slots under the same keys. Nested arrays are shared.
    /// ```zengl
    /// old = {size: 1};
    /// new = listCopy(old);
    /// new.size++;
    /// print old.size, new.size; // 1 2
    /// ```
    "listCopy" [Reads] => fn(cx, arr: Array) -> Result<Array> { arr.copy(cx) }

    /// A new list of `n` times `v`. An array is shared, not copied.
    /// ```zengl
    /// print bltJsonEncode(listFill(3, 0)); // [0,0,0]
    /// ```
    "listFill" [Reads] => fn(cx, n: usize, v: Value) -> Result<Array> {
        cx.new_filled_list(n, v)
    }
}

/// What the set slots hold, which may be references.
fn elements<'v>(array: Array<'v>) -> impl Iterator<Item = Value<'v>> {
    array.elements().map(|(_, value)| value)
}
