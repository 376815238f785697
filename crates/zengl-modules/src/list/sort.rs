//! `listSort`.

use std::cmp::Ordering;
use std::rc::Rc;

use zengl_vm::module::{Argument, Array, Callee, Caller, Context, Root, Snapshot, Value};
use zengl_vm::{Result, fault};

use super::elements;

/// The most items that are sorted between two looks at the time limit.
const UNINTERRUPTED: usize = 1 << 21;
/// With more bytes than this, in strings that are long on average, each comparison looks at the time limit.
const UNINTERRUPTED_BYTES: usize = 1 << 25;
const LONG_STRING: usize = 64;

/// Equal integers or strings cannot be told apart, so an unstable sort serves.
pub fn by_value<'v>(cx: &mut Context<'v>, array: Array<'v>) -> Result<Array<'v>> {
    if let Some(mut integers) = keys(cx, array, Value::as_int)? {
        sort(cx, &mut integers, Ord::cmp)?;
        return cx.collect_list(integers.len(), integers.into_iter().map(Value::int));
    }
    if let Some(mut strings) =
        keys(cx, array, |value| value.as_str().map(|text| (prefix(text.bytes()), text)))?
    {
        let bytes = strings.iter().fold(0_usize, |sum, (_, text)| sum.saturating_add(text.len()));
        if bytes > UNINTERRUPTED_BYTES && bytes / strings.len() > LONG_STRING {
            let _counted = count_buffers(cx, &strings)?;
            strings = merge_sort(strings, |left, right| cx.poll().map(|()| left > right))?;
        } else {
            sort(cx, &mut strings, Ord::cmp)?;
        }
        return cx.collect_list(strings.len(), strings.into_iter().map(|(_, text)| text.into()));
    }
    let mut position = 0_u32..;
    let number = |value| Some((f64::accept(value).filter(|x| !x.is_nan())? + 0.0, value, position.next()));
    let mut numbers = keys(cx, array, number)?.ok_or_else(|| {
        fault!("the elements must be all numbers (not NaN) or all strings, unless a function compares them")
    })?;
    // Large integers that round to the same float still differ.
    let exact = |value: Value<'v>| value.as_float().map_or((value.bits() as i64).into(), |x| x as i128);
    sort(cx, &mut numbers, |a, b| {
        a.0.total_cmp(&b.0).then_with(|| (exact(a.1), a.2).cmp(&(exact(b.1), b.2)))
    })?;
    cx.collect_list(numbers.len(), numbers.into_iter().map(|(_, value, _)| value))
}

/// The first bytes as a number in the same order, which settles most comparisons without a visit to the string.
fn prefix(text: &[u8]) -> u64 {
    let (mut bytes, length) = ([0; 8], text.len().min(8));
    bytes[..length].copy_from_slice(&text[..length]);
    u64::from_be_bytes(bytes)
}

/// The key of each element, if each has one.
fn keys<'v, K>(
    cx: &Context<'v>,
    array: Array<'v>,
    mut key: impl FnMut(Value<'v>) -> Option<K>,
) -> Result<Option<Vec<K>>> {
    let mut keys = cx.with_room(array.count())?;
    for element in elements(array) {
        cx.poll()?;
        let Some(key) = key(element.read()?) else { return Ok(None) };
        keys.push(key);
    }
    Ok(Some(keys))
}

fn sort<T>(cx: &Context, items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Copy) -> Result<()> {
    cx.poll()?;
    if items.len() <= UNINTERRUPTED {
        items.sort_unstable_by(compare);
        return Ok(());
    }
    let (low, _, high) = items.select_nth_unstable_by(items.len() / 2, compare);
    sort(cx, low, compare)?;
    sort(cx, high, compare)
}

pub fn by_function(caller: &mut Caller, array: Root, function: &Callee) -> Result<Root> {
    // The function may empty the array and start a collection.
    let snapshot = caller.scope(|cx| array.get_as(cx).and_then(|array| Snapshot::new(cx, array)))?;
    let elements = caller.inspect(|cx| snapshot.elements(cx))?;
    let _counted = caller.scope(|cx| count_buffers(cx, &elements))?;
    let sorted = merge_sort(elements, |left, right| {
        caller.call(
            function,
            |cx, arguments| {
                arguments.push(left.get(cx)?);
                arguments.push(right.get(cx)?);
                Ok(())
            },
            |_, verdict| {
                let sign = f64::accept(verdict).filter(|sign| !sign.is_nan());
                sign.map(|sign| sign > 0.0)
                    .ok_or_else(|| fault!("the comparing function gave {verdict:?}, not a number"))
            },
        )
    })?;
    caller.scope(|cx| {
        let mut list = cx.new_array(sorted.len())?;
        sorted.iter().try_for_each(|element| element.get(cx).and_then(|value| list.push(cx, value)))?;
        Ok(cx.root(list.finish()))
    })
}

/// A comparison may sort too, so both buffers count until the end. Short ones are not worth the bookkeeping.
fn count_buffers<T>(cx: &mut Context, items: &[T]) -> Result<Option<Rc<usize>>> {
    let bytes = 2 * size_of_val(items);
    (bytes > 512).then(|| cx.count_outside(bytes, false)).transpose()
}

/// The standard sorts can neither fail nor bear a function that contradicts itself.
fn merge_sort<T: Copy>(mut runs: Vec<T>, mut goes_after: impl FnMut(T, T) -> Result<bool>) -> Result<Vec<T>> {
    let (mut merged, mut width) = (Vec::new(), 1);
    merged.try_reserve_exact(runs.len()).map_err(|_| fault!("out of memory"))?;
    while width < runs.len() {
        for pair in runs.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let ([a, ..], [b, ..]) = (left, right) {
                merged.extend(if goes_after(*a, *b)? { &mut right } else { &mut left }.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut runs, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(runs)
}
