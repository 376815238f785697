//! The functions of `list` that search, sum, compare and combine lists.

use zengl_vm::module::{Argument, Array, Context, Number, Rest, Value};
use zengl_vm::{Result, fault, module_functions};

use super::elements;
use super::order::{difference, is_same};
use crate::walk::{Step, Walk};

module_functions! {
    extra_arguments: Refused;

    /// The index of the first element that is `v`, or in a map its key; -1 if there is none. Values are the same if they
    /// would be one key of a map: `1` is `1.0` but not `'1'`, and an array is only itself.
    /// ```zengl
    /// print listIndexOf(['a', 'b'], 'b'); // 1
    /// ```
    "listIndexOf" [Reads] => fn(cx, arr: Array, v: Value) -> Result<Value> {
        let name = |index| if arr.is_map() { arr.name_of(index) } else { Value::int(index as i64) };
        Ok(index_of(cx, arr, v)?.map_or(Value::int(-1), name))
    }

    /// Whether `listIndexOf` finds `v`.
    /// ```zengl
    /// print listContains([1, 2], 2); // 1
    /// ```
    "listContains" [Reads] => fn(cx, arr: Array, v: Value) -> Result<bool> { Ok(index_of(cx, arr, v)?.is_some()) }

    /// A new list of the elements, without those that are the same as an earlier one, as for `listIndexOf`.
    /// ```zengl
    /// print listUnique([2, 1, 2, '2']); // [2, 1, '2']
    /// ```
    "listUnique" [Reads] => fn(cx, arr: Array) -> Result<Array> {
        let (mut seen, mut unique) = (cx.new_map(0)?, cx.new_array(0)?);
        for element in elements(arr) {
            let before = cx.poll().map(|()| seen.count())?;
            seen.set_key(cx, element, true)?;
            if seen.count() > before {
                unique.push(cx, element)?;
            }
        }
        Ok(unique.finish())
    }

    /// Whether two values are of one kind and the same at every depth. An integer equals the same float, and the order
    /// of keys does not count.
    /// ```zengl
    /// print listEqual([1, [2]], [1, [2]]); // 1
    /// print listEqual([1], ['1']);         // 0
    /// ```
    "listEqual" [Reads] => fn(cx, a: Value, b: Value) -> Result<bool> { Ok(difference(cx, a, b)?.is_none()) }

    /// The sum of the elements, which must be numbers. Integers give an integer.
    /// ```zengl
    /// print listSum([1, 2, 3]); // 6
    /// ```
    "listSum" [Reads] => fn(cx, arr: Array) -> Result<Value> {
        arr.entries().try_fold(Value::ZERO, |sum, (name, element)| {
            let element = element.read()?;
            let Some(Number(number)) = Number::accept(element) else {
                let (name, found) = (crate::brief(cx, name)?, element.describe());
                let hint = if element.as_str().is_some() { "; `toNumber` converts one" } else { "" };
                return Err(fault!("element {name} must be a number, but it is {found}{hint}"));
            };
            Ok(match sum.as_int().zip(number.as_int()) {
                Some((sum, n)) => Value::int(sum.wrapping_add(n)),
                None => Value::float(sum.to_float()? + number.to_float()?),
            })
        })
    }

    /// A new list of the elements of all the arrays.
    /// ```zengl
    /// print listConcat([1], [2, 3]); // [1, 2, 3]
    /// ```
    "listConcat" [Reads] => fn(cx, arr: Rest<1>) -> Result<Array> {
        let arrays = arr.0.iter().map(|&array| Array::check(array, "arr")).collect::<Result<Vec<_>>>()?;
        cx.collect_list(arrays.iter().map(|array| array.count()).sum(), arrays.into_iter().flat_map(elements))
    }

    /// A new list in which each inner array gives way to its elements, down to `depth` levels. Maps stay whole.
    /// ```zengl
    /// print listFlatten([1, [2, [3]]]); // [1, 2, [3]]
    /// ```
    "listFlatten" [Reads] => fn(cx, arr: Array, depth: usize = 1) -> Result<Array> {
        let (mut flat, mut walk) = (cx.new_array(arr.count())?, Walk::new());
        walk.enter(arr, ())?;
        while let Some(step) = walk.step() {
            cx.poll()?;
            let Step::Element { value, .. } = step else { continue };
            match value.read()?.as_table().filter(|inner| walk.depth() <= depth && !inner.has_keys() && !inner.is_map()) {
                Some(inner) => walk.enter(inner, ())?,
                None => flat.push(cx, value)?,
            }
        }
        Ok(flat.finish())
    }

    /// A new list of the integers from `from` up to, or with a negative `step` down to, but without `to`.
    /// ```zengl
    /// print listRange(0, 3);     // [0, 1, 2]
    /// print listRange(5, 0, -2); // [5, 3, 1]
    /// ```
    "listRange" [Reads] => fn(cx, from: i64, to: i64, step: i64 = 1) -> Result<Array> {
        if step == 0 {
            return Err(fault!("`step` must not be 0"));
        }
        let count = if (step > 0) == (from < to) { from.abs_diff(to).div_ceil(step.unsigned_abs()) } else { 0 };
        let integers = std::iter::successors(Some(from), |n| n.checked_add(step));
        cx.collect_list(count.try_into().unwrap_or(usize::MAX), integers.map(Value::int))
    }

    /// A new list with a pair for each element: its key, or else its index, and its value.
    /// ```zengl
    /// ages = {Li: 30};
    /// print listItems(ages); // [['Li', 30]]
    /// ```
    "listItems" [Reads] => fn(cx, arr: Array) -> Result<Array> {
        let mut items = cx.new_array(arr.count())?;
        for (name, value) in arr.entries() {
            let pair = cx.poll().and_then(|()| cx.new_list(&[name, value]))?;
            items.push(cx, pair)?;
        }
        Ok(items.finish())
    }
}

fn index_of<'v>(cx: &Context<'v>, array: Array<'v>, wanted: Value<'v>) -> Result<Option<u64>> {
    for (index, element) in array.elements() {
        if is_same(cx.poll().and(element.read())?, wanted) {
            return Ok(Some(index));
        }
    }
    Ok(None)
}
