//! `listSort` and `listSortBy`.

use std::cmp::Ordering;
use std::rc::Rc;

use zengl_vm::module::{Argument, Array, Callee, Caller, Context, Element, Root, Snapshot, Value, View};
use zengl_vm::{Result, Tag, fault};

use super::elements;
use super::order::compare;

/// The most items that are sorted between two looks at the time limit.
const UNINTERRUPTED: usize = 1 << 21;
/// With more bytes than this, in strings that are long on average, each comparison looks at the time limit.
const UNINTERRUPTED_BYTES: usize = 1 << 25;
const LONG_STRING: usize = 64;

/// The elements in ascending order.
pub fn by_value<'v>(cx: &mut Context<'v>, array: Array<'v>) -> Result<Array<'v>> {
    // Equal integers cannot be told apart, so they need no positions.
    if let Some(mut integers) =
        keys(cx, array, |value, _| value.as_int().filter(|_| value.tag() == Tag::Int))?
    {
        sort(cx, &mut integers, Ord::cmp)?;
        return cx.collect_list(integers.len(), integers.into_iter().map(Value::int));
    }
    let list = array.elements_in(cx, 0..array.count(), false)?;
    by_keys(cx, list, list, false)
}

/// The elements of one list in the order of the keys in another. Ties keep their order.
pub fn by_keys<'v>(
    cx: &mut Context<'v>,
    list: Array<'v>,
    by: Array<'v>,
    is_reversed: bool,
) -> Result<Array<'v>> {
    let flip = if is_reversed { u64::MAX } else { 0 };
    let turned = |order: Ordering| if is_reversed { order.reverse() } else { order };
    if let Some(mut ranked) = ranks(cx, by, flip)? {
        sort(cx, &mut ranked, Ord::cmp)?;
        return pick(cx, list, ranked.into_iter().map(|rank| rank as u32));
    }
    let string =
        |value: Value<'v>, position| value.as_str().map(|text| (prefix(text.bytes()) ^ flip, text, position));
    if let Some(mut strings) = keys(cx, by, string)? {
        let bytes = strings.iter().fold(0_usize, |sum, (_, text, _)| sum.saturating_add(text.len()));
        if bytes <= UNINTERRUPTED_BYTES || bytes / strings.len() <= LONG_STRING {
            sort(cx, &mut strings, |a, b| {
                a.0.cmp(&b.0).then_with(|| turned(a.1.cmp(&b.1)).then(a.2.cmp(&b.2)))
            })?;
            return pick(cx, list, strings.into_iter().map(|(.., position)| position));
        }
    }
    let any = keys(cx, by, |key, position| Some((key, position)))?.unwrap_or_default();
    let _counted = count_buffers(cx, &any)?;
    let sorted =
        merge_sort(any, |a, b| cx.poll().and(compare(cx, a.0, b.0)).map(|order| turned(order).is_gt()))?;
    pick(cx, list, sorted.into_iter().map(|(_, position)| position))
}

/// For keys that are all integers, or all exact as floats: a number in their order, with the position in its low half.
fn ranks<'v>(cx: &Context<'v>, by: Array<'v>, flip: u64) -> Result<Option<Vec<u128>>> {
    const SIGN: u64 = 1 << 63;
    let rank = |bits: u64, position: u32| u128::from(bits ^ flip) << 64 | u128::from(position);
    if let Some(ranks) = keys(cx, by, |key, position| Some(rank(key.as_int()? as u64 ^ SIGN, position)))? {
        return Ok(Some(ranks));
    }
    keys(cx, by, |key, position| {
        let exact = key.as_int().filter(|n| n.unsigned_abs() < 1 << 53).map(|n| n as f64);
        let bits = (exact.or(key.as_float()).filter(|x| !x.is_nan())? + 0.0).to_bits();
        Some(rank(if bits & SIGN == 0 { bits | SIGN } else { !bits }, position))
    })
}

fn pick<'v>(
    cx: &mut Context<'v>,
    list: Array<'v>,
    positions: impl Iterator<Item = u32>,
) -> Result<Array<'v>> {
    cx.collect_list(list.count(), positions.filter_map(|position| list.element(position.into())))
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
    key: impl Fn(Value<'v>, u32) -> Option<K>,
) -> Result<Option<Vec<K>>> {
    let mut keys = cx.with_room(array.count())?;
    for (element, position) in elements(array).zip(0..) {
        cx.poll()?;
        let Some(key) = key(element.read()?, position) else { return Ok(None) };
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

enum Verdict {
    GoesFirst(bool),
    Sign(f64),
}

pub fn by_function(caller: &mut Caller, array: Root, function: &Callee) -> Result<Root> {
    // The function may empty the array and start a collection.
    let snapshot = caller.scope(|cx| array.get_as(cx).and_then(|array| Snapshot::new(cx, array)))?;
    let elements = caller.inspect(|cx| snapshot.elements(cx))?;
    let _counted = caller.scope(|cx| count_buffers(cx, &elements))?;
    let mut ask = |first: Element, second: Element| {
        caller.call(
            function,
            |cx, arguments| {
                arguments.push(first.get(cx)?);
                arguments.push(second.get(cx)?);
                Ok(())
            },
            |_, verdict| match (verdict.view(), f64::accept(verdict)) {
                (View::Bool(goes_first), _) => Ok(Verdict::GoesFirst(goes_first)),
                (_, Some(sign)) if !sign.is_nan() => Ok(Verdict::Sign(sign)),
                _ => Err(fault!("the comparing function gave {verdict:?}, not a bool or a number")),
            },
        )
    };
    // A bool tells a tie from the wrong order only when it is asked the other way round.
    let mut gives_bools = false;
    let sorted = merge_sort(elements, |left, right| {
        if !gives_bools && let Verdict::Sign(sign) = ask(left, right)? {
            return Ok(sign > 0.0);
        }
        gives_bools = true;
        Ok(match ask(right, left)? {
            Verdict::GoesFirst(goes_first) => goes_first,
            Verdict::Sign(sign) => sign < 0.0,
        })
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
