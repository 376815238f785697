//! `listSort`.

use std::cmp::Ordering;

use zengl_vm::module::convert::Argument;
use zengl_vm::{Array, Result, Value, Vm, fault};

use super::elements;

/// The most items that are sorted between two looks at the time limit.
const UNINTERRUPTED: usize = 1 << 21;

/// Equal integers or strings cannot be told apart, so an unstable sort serves.
pub fn by_value(vm: &mut Vm, array: Array) -> Result<Array> {
    if let Some(mut integers) = keys(array, Value::as_int)? {
        sort(vm, &mut integers, Ord::cmp)?;
        return vm.collect_list(integers.len(), integers.into_iter().map(Value::int));
    }
    if let Some(mut strings) = keys(array, |value| value.as_str().map(|text| (prefix(text.bytes()), text)))? {
        sort(vm, &mut strings, Ord::cmp)?;
        return vm.collect_list(strings.len(), strings.into_iter().map(|(_, text)| text.into()));
    }
    let mut position = 0_u32..;
    let number = |value| Some((f64::accept(value).filter(|x| !x.is_nan())? + 0.0, value, position.next()));
    let mut numbers = keys(array, number)?.ok_or_else(|| {
        fault!("the elements must be all numbers (not NaN) or all strings, unless a function compares them")
    })?;
    // Large integers that round to the same float still differ.
    let exact = |value: Value| value.as_float().map_or((value.bits() as i64).into(), |x| x as i128);
    sort(vm, &mut numbers, |a, b| {
        a.0.total_cmp(&b.0).then_with(|| (exact(a.1), a.2).cmp(&(exact(b.1), b.2)))
    })?;
    vm.collect_list(numbers.len(), numbers.into_iter().map(|(_, value, _)| value))
}

/// The first bytes as a number in the same order, which settles most comparisons without a visit to the string.
fn prefix(text: &[u8]) -> u64 {
    let (mut bytes, length) = ([0; 8], text.len().min(8));
    bytes[..length].copy_from_slice(&text[..length]);
    u64::from_be_bytes(bytes)
}

/// The key of each element, if each has one.
fn keys<K>(array: Array, mut key: impl FnMut(Value) -> Option<K>) -> Result<Option<Vec<K>>> {
    let mut keys = with_room(array.count())?;
    for element in elements(array) {
        let Some(key) = key(element.read()?) else { return Ok(None) };
        keys.push(key);
    }
    Ok(Some(keys))
}

fn with_room<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| fault!("out of memory"))?;
    Ok(items)
}

fn sort<T>(vm: &Vm, items: &mut [T], compare: impl Fn(&T, &T) -> Ordering + Copy) -> Result<()> {
    vm.poll()?;
    if items.len() <= UNINTERRUPTED {
        items.sort_unstable_by(compare);
        return Ok(());
    }
    let (low, _, high) = items.select_nth_unstable_by(items.len() / 2, compare);
    sort(vm, low, compare)?;
    sort(vm, high, compare)
}

/// A merge sort of our own, since the standard one can neither fail nor bear a function that contradicts itself.
pub fn by_function(vm: &mut Vm, array: Array, name: &[u8]) -> Result<Array> {
    let function = crate::script_function(vm, name)?;
    // The function may empty the array and start a collection.
    let snapshot = vm.collect_list(array.count(), elements(array))?;
    let _alive = vm.root(snapshot.into());
    let mut goes_after = |left, right| {
        let verdict = vm.call(function, &[left, right])?;
        let sign = f64::accept(verdict).filter(|sign| !sign.is_nan());
        sign.map(|sign| sign > 0.0)
            .ok_or_else(|| fault!("the comparing function gave {verdict:?}, not a number"))
    };
    let (mut runs, mut merged) = (with_room(snapshot.len())?, with_room(snapshot.len())?);
    runs.extend(elements(snapshot));
    let mut width = 1;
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
    vm.collect_list(runs.len(), runs.into_iter())
}
