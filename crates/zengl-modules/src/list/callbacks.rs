//! The functions of `list` that call a function for each element.

use std::cmp::Ordering;
use std::ops::ControlFlow::{self, Break, Continue};

use zengl_vm::module::{Array, Caller, ContextMut, Iteration, Root, Value};
use zengl_vm::{Result, fault, module_functions};

use super::{order, sort};
use crate::callback::callee;

module_functions! {
    extra_arguments: Refused;

    /// A new list of what `f` gives for each element. A map gives a map with the same keys.
    /// ```zengl
    /// print listMap([1, 2, 3], n => n * n); // [1, 4, 9]
    /// ```
    "listMap" [Reenters, Loop(Map)] => fn(caller, arr: Array, f: Value) -> Result<Root> {
        let mapped = new_like(caller, &arr, true)?;
        each(caller, &arr, &f, |cx, item| add(cx, &mapped, item.key, item.result).map(Continue))?;
        Ok(mapped)
    }

    /// A new list of the elements for which `f` gives something true. A map gives a map.
    /// ```zengl
    /// print listFilter([1, 2, 3], n => n % 2 == 1); // [1, 3]
    /// ```
    "listFilter" [Reenters, Loop(Filter)] => fn(caller, arr: Array, f: Value) -> Result<Root> {
        let kept = new_like(caller, &arr, false)?;
        each(caller, &arr, &f, |cx, item| {
            if item.result.is_true()? { add(cx, &kept, item.key, item.element) } else { Ok(()) }.map(Continue)
        })?;
        Ok(kept)
    }

    /// The first element for which `f` gives something true, or null.
    /// ```zengl
    /// print listFind([4, 40, 400], n => n > 10); // 40
    /// ```
    "listFind" [Reenters, Loop(Find)] => fn(caller, arr: Array, f: Value) -> Result<Option<Root>> {
        first_with_truth(caller, &arr, Some(&f), true)
    }

    /// Whether `f` gives something true for any element; without `f`, whether any element is true.
    /// ```zengl
    /// print listAny([1, -2], n => n < 0); // 1
    /// ```
    "listAny" [Reenters, Loop(Any)] => fn(caller, arr: Array, f: Option<Value>) -> Result<bool> {
        Ok(first_with_truth(caller, &arr, f.as_ref(), true)?.is_some())
    }

    /// As `listAny`, for all elements. It is true if there are none.
    /// ```zengl
    /// print listAll([1, -2], n => n < 0); // 0
    /// ```
    "listAll" [Reenters, Loop(All)] => fn(caller, arr: Array, f: Option<Value>) -> Result<bool> {
        Ok(first_with_truth(caller, &arr, f.as_ref(), false)?.is_none())
    }

    /// Calls `f` with the result so far, at first `start`, and each element. Gives the last result.
    /// ```zengl
    /// print listReduce([2, 3, 4], (product, n) => product * n, 1); // 24
    /// ```
    "listReduce" [Reenters, Loop(Reduce)] => fn(caller, arr: Array, f: Value, start: Value) -> Result<Root> {
        let (function, mut so_far, mut walk) = (callee(caller, &f, "f")?, start, self::start(caller, &arr)?);
        while let Some((_, element)) = next(caller, &mut walk)? {
            so_far = caller.call(
                &function,
                |cx, arguments| { arguments.extend([so_far.get(cx)?, element.get(cx)?]); Ok(()) },
                |cx, result| Ok(cx.root(result)),
            )?;
        }
        Ok(so_far)
    }

    /// A new map from each result of `key` to the list of the elements that gave it.
    /// ```zengl
    /// print listGroupBy(['a', 'bc', 'd'], s => strLen(s)); // {1: ['a', 'd'], 2: ['bc']}
    /// ```
    "listGroupBy" [Reenters] => fn(caller, arr: Array, key: Value) -> Result<Root> {
        let groups = caller.scope(|cx| cx.new_map(0).map(|map| cx.root(map.finish())))?;
        each(caller, &arr, &key, |cx, item| {
            let groups: Array = groups.get_as(cx)?;
            match groups.lookup(item.result).and_then(Value::as_table) {
                Some(group) => group.push(cx, item.element),
                None => cx.new_list(&[item.element]).and_then(|group| groups.set_key(cx, item.result, group.into())),
            }
            .map(Continue)
        })?;
        Ok(groups)
    }

    /// A new list of the elements in ascending order of what `key` gives for each, or in descending order if
    /// `reverse` is true. Either way, elements with equal keys keep their order. The keys are all numbers, all strings,
    /// or all lists, which compare element by element.
    /// ```zengl
    /// print listSortBy(['pear', 'fig', 'plum'], s => strLen(s));       // ['fig', 'pear', 'plum']
    /// print listSortBy(['pear', 'fig', 'plum'], s => strLen(s), true); // ['pear', 'plum', 'fig']
    /// ```
    "listSortBy" [Reenters] => fn(caller, arr: Array, key: Value, reverse: bool = false) -> Result<Root> {
        // The function may change the array, but not this copy.
        let elements = caller.scope(|cx| {
            let array: Array = arr.get_as(cx)?;
            array.elements_in(cx, 0..array.count(), false).map(|list| cx.root(list))
        })?;
        let keys = new_like(caller, &elements, true)?;
        each(caller, &elements, &key, |cx, item| add(cx, &keys, item.key, item.result).map(Continue))?;
        caller.scope(|cx| {
            let (elements, keys) = (elements.get_as(cx)?, keys.get_as(cx)?);
            sort::by_keys(cx, elements, keys, reverse).map(|sorted| cx.root(sorted))
        })
    }

    /// The least element, or the first for which `key` gives the least, in the order of `listSortBy`. No element is
    /// an error.
    /// ```zengl
    /// print listMin([3, 1, 2]); // 1
    /// ```
    "listMin" [Reenters] => fn(caller, arr: Array, key: Option<Value>) -> Result<Root> {
        extreme(caller, &arr, key.as_ref(), Ordering::Less)
    }

    /// As `listMin`, for the greatest.
    /// ```zengl
    /// print listMax(['fig', 'banana', 'pear'], s => strLen(s)); // banana
    /// ```
    "listMax" [Reenters] => fn(caller, arr: Array, key: Option<Value>) -> Result<Root> {
        extreme(caller, &arr, key.as_ref(), Ordering::Greater)
    }
}

/// An element, and what the function gave for it.
struct Item<'v> {
    /// Only a map's elements have one.
    key: Option<Value<'v>>,
    element: Value<'v>,
    result: Value<'v>,
}

/// The key and the element that come next.
#[inline(always)]
fn next(caller: &mut Caller, walk: &mut Iteration) -> Result<Option<(Option<Root>, Root)>> {
    caller.scope(|cx| {
        cx.poll()?;
        Ok(walk.next(cx)?.map(|(key, element)| (key.map(|key| cx.root(key)), cx.root(element))))
    })
}

fn start(caller: &Caller, array: &Root) -> Result<Iteration> {
    caller.inspect(|cx| Iteration::new(cx, array.get_as(cx)?))
}

#[inline(always)]
fn each(
    caller: &mut Caller,
    array: &Root,
    function: &Root,
    mut visit: impl for<'v> FnMut(&mut ContextMut<'v>, Item<'v>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (function, mut walk) = (callee(caller, function, "f")?, start(caller, array)?);
    while let Some((key, element)) = next(caller, &mut walk)? {
        let flow = caller.call(
            &function,
            |cx, arguments| element.get(cx).map(|element| arguments.push(element)),
            |cx, result| {
                let key = key.as_ref().map(|key| key.get(cx)).transpose()?;
                visit(cx, Item { key, element: element.get(cx)?, result })
            },
        )?;
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

/// As [`each`]; without a function, an element is its own result.
fn each_or_itself(
    caller: &mut Caller,
    array: &Root,
    function: Option<&Root>,
    mut visit: impl for<'v> FnMut(&mut ContextMut<'v>, Item<'v>) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let Some(function) = function else {
        return caller.scope(|cx| {
            for element in super::elements(array.get_as(cx)?) {
                let element = cx.poll().and(element.read())?;
                if visit(cx, Item { key: None, element, result: element })?.is_break() {
                    break;
                }
            }
            Ok(())
        });
    };
    each(caller, array, function, visit)
}

/// An empty map for a map, and else an empty list.
fn new_like(caller: &mut Caller, model: &Root, will_be_as_long: bool) -> Result<Root> {
    caller.scope(|cx| {
        let model: Array = model.get_as(cx)?;
        let room = if will_be_as_long { model.count() } else { 0 };
        let new = if model.is_map() { cx.new_map(room) } else { cx.new_array(room) };
        Ok(cx.root(new?.finish()))
    })
}

#[inline(always)]
fn add<'v>(cx: &mut ContextMut<'v>, to: &Root, key: Option<Value<'v>>, value: Value<'v>) -> Result<()> {
    let to: Array = to.get_as(cx)?;
    match key {
        Some(key) => to.set_key(cx, key, value),
        None => to.push(cx, value),
    }
}

fn first_with_truth(
    caller: &mut Caller,
    array: &Root,
    function: Option<&Root>,
    truth: bool,
) -> Result<Option<Root>> {
    let mut found = None;
    each_or_itself(caller, array, function, |cx, item| {
        if item.result.is_true()? != truth {
            return Ok(Continue(()));
        }
        found = Some(cx.root(item.element));
        Ok(Break(()))
    })?;
    Ok(found)
}

fn extreme(caller: &mut Caller, array: &Root, key: Option<&Root>, wanted: Ordering) -> Result<Root> {
    let mut best: Option<(Root, Root)> = None;
    each_or_itself(caller, array, key, |cx, item| {
        let is_better = match &best {
            Some((_, best_key)) => order::compare(cx, item.result, best_key.get(cx)?)? == wanted,
            None => true,
        };
        if is_better {
            best = Some((cx.root(item.element), cx.root(item.result)));
        }
        Ok(Continue(()))
    })?;
    best.map(|(element, _)| element).ok_or_else(|| fault!("the array has no elements"))
}
