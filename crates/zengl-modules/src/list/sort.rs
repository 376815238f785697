//! `listSort`.

use std::cmp::Ordering;

use zengl_vm::module::convert::Argument;
use zengl_vm::{Array, Result, Value, Vm, fault};

use super::elements;

/// The most items that are sorted between two looks at the time limit.
const UNINTERRUPTED: usize = 1 << 21;
/// With more bytes than this, in strings that are long on average, each comparison looks at the time limit.
const UNINTERRUPTED_BYTES: usize = 1 << 25;
const LONG_STRING: usize = 64;

/// Equal integers or strings cannot be told apart, so an unstable sort serves.
pub fn by_value(vm: &mut Vm, array: Array) -> Result<Array> {
    if let Some(mut integers) = keys(vm, array, Value::as_int)? {
        sort(vm, &mut integers, Ord::cmp)?;
        return vm.collect_list(integers.len(), integers.into_iter().map(Value::int));
    }
    if let Some(mut strings) =
        keys(vm, array, |value| value.as_str().map(|text| (prefix(text.bytes()), text)))?
    {
        let bytes = strings.iter().fold(0_usize, |sum, (_, text)| sum.saturating_add(text.len()));
        if bytes > UNINTERRUPTED_BYTES && bytes / strings.len() > LONG_STRING {
            strings = merge_sort(vm, strings, |vm, left, right| vm.poll().map(|()| left > right))?;
        } else {
            sort(vm, &mut strings, Ord::cmp)?;
        }
        return vm.collect_list(strings.len(), strings.into_iter().map(|(_, text)| text.into()));
    }
    let mut position = 0_u32..;
    let number = |value| Some((f64::accept(value).filter(|x| !x.is_nan())? + 0.0, value, position.next()));
    let mut numbers = keys(vm, array, number)?.ok_or_else(|| {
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
fn keys<K>(vm: &Vm, array: Array, mut key: impl FnMut(Value) -> Option<K>) -> Result<Option<Vec<K>>> {
    let mut keys = with_room(vm, array.count())?;
    for element in elements(array) {
        vm.poll()?;
        let Some(key) = key(element.read()?) else { return Ok(None) };
        keys.push(key);
    }
    Ok(Some(keys))
}

fn with_room<T>(vm: &Vm, count: usize) -> Result<Vec<T>> {
    vm.check_memory(count.saturating_mul(size_of::<T>()))?;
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

pub fn by_function(vm: &mut Vm, array: Array, name: &[u8]) -> Result<Array> {
    let function = crate::script_function(vm, name)?;
    // The function may empty the array and start a collection.
    let snapshot = vm.collect_list(array.count(), elements(array))?;
    let _alive = vm.root(snapshot.into());
    let mut values = with_room(vm, snapshot.len())?;
    values.extend(elements(snapshot));
    let sorted = merge_sort(vm, values, |vm, left, right| {
        let verdict = vm.call(function, &[left, right])?;
        let sign = f64::accept(verdict).filter(|sign| !sign.is_nan());
        sign.map(|sign| sign > 0.0)
            .ok_or_else(|| fault!("the comparing function gave {verdict:?}, not a number"))
    })?;
    vm.collect_list(sorted.len(), sorted.into_iter())
}

/// The standard sorts can neither fail nor bear a function that contradicts itself.
fn merge_sort<T: Copy>(
    vm: &mut Vm,
    mut runs: Vec<T>,
    goes_after: impl Fn(&mut Vm, T, T) -> Result<bool>,
) -> Result<Vec<T>> {
    // A comparison may sort too, so both buffers count until the end. Short ones are not worth the bookkeeping.
    let bytes = 2 * size_of_val(&runs[..]);
    let _counted = (bytes > 512).then(|| vm.count_outside(bytes, false)).transpose()?;
    let (mut merged, mut width) = (Vec::new(), 1);
    merged.try_reserve_exact(runs.len()).map_err(|_| fault!("out of memory"))?;
    while width < runs.len() {
        for pair in runs.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let ([a, ..], [b, ..]) = (left, right) {
                merged.extend(if goes_after(vm, *a, *b)? { &mut right } else { &mut left }.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut runs, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(runs)
}
