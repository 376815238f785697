//! How the functions of `list` compare values. Unlike the operators, they never take a string for a number.

use std::cmp::Ordering;

use foldhash::HashSet;
use zengl_vm::module::{Array, Context, Value, View};
use zengl_vm::{Result, fault};

use crate::MAX_NESTING;

/// The order of two numbers, two strings, or two lists of such things.
#[inline]
pub fn compare<'v>(cx: &Context<'v>, left: Value<'v>, right: Value<'v>) -> Result<Ordering> {
    match as_lists(left, right) {
        Some((left, right)) => compare_lists(cx, left, right),
        None => compare_plain(left, right),
    }
}

fn as_lists<'v>(left: Value<'v>, right: Value<'v>) -> Option<(Array<'v>, Array<'v>)> {
    left.as_table().zip(right.as_table()).filter(|(left, right)| !left.is_map() && !right.is_map())
}

fn compare_lists<'v>(cx: &Context<'v>, left: Array<'v>, right: Array<'v>) -> Result<Ordering> {
    // Each list with the index that it has reached.
    let (mut sides, mut outer) = ([(left, 0), (right, 0)], Vec::new());
    loop {
        cx.poll()?;
        let next = sides.each_mut().map(|(list, from)| {
            let index = list.next_set(*from)?;
            *from = index + 1;
            list.element(index)
        });
        let order = match next {
            [Some(left), Some(right)] => match (left.read()?, right.read()?) {
                (left, right) if let Some((left, right)) = as_lists(left, right) => {
                    if outer.len() == MAX_NESTING {
                        return Err(fault!("arrays are nested more than {MAX_NESTING} deep"));
                    }
                    outer.push(std::mem::replace(&mut sides, [(left, 0), (right, 0)]));
                    continue;
                }
                (left, right) => compare_plain(left, right)?,
            },
            [None, None] if let Some(resumed) = outer.pop() => {
                sides = resumed;
                continue;
            }
            [left, right] => return Ok(left.is_some().cmp(&right.is_some())),
        };
        if order.is_ne() {
            return Ok(order);
        }
    }
}

#[inline]
fn compare_plain(left: Value, right: Value) -> Result<Ordering> {
    if let Some((left, right)) = left.as_str().zip(right.as_str()) {
        return Ok(left.bytes().cmp(right.bytes()));
    }
    match (left.as_int().ok_or(left.as_float()), right.as_int().ok_or(right.as_float())) {
        (Ok(a), Ok(b)) => Some(a.cmp(&b)),
        (Err(Some(x)), Err(Some(y))) => x.partial_cmp(&y),
        (Ok(n), Err(Some(x))) => compare_exactly(n, x),
        (Err(Some(x)), Ok(n)) => compare_exactly(n, x).map(Ordering::reverse),
        _ => {
            let (left, right) = (left.describe(), right.describe());
            return Err(fault!(
                "{left} and {right} have no order: it takes all numbers, all strings or all lists"
            ));
        }
    }
    .ok_or_else(|| fault!("NaN has no order among numbers"))
}

/// Large integers that round to the same float still differ.
fn compare_exactly(n: i64, x: f64) -> Option<Ordering> {
    Some((n as f64).partial_cmp(&x)?.then(i128::from(n).cmp(&(x as i128))))
}

/// Whether two plain values would be one key of a map.
#[inline(always)]
pub fn is_same<'v>(left: Value<'v>, right: Value<'v>) -> bool {
    match (left.view(), right.view()) {
        (View::Str(left), View::Str(right)) => left == right,
        (View::Float(x), View::Float(y)) => x == y,
        (View::Int(n), View::Float(x)) | (View::Float(x), View::Int(n)) => {
            compare_exactly(n, x) == Some(Ordering::Equal)
        }
        (View::Pointer(_), View::Pointer(_)) => {
            left.compare(right).is_ok_and(|order| order == Some(Ordering::Equal))
        }
        _ => left.tag() == right.tag() && left.bits() == right.bits(),
    }
}

/// Where two values differ: the keys that lead there, and what each has. `None` is no element.
pub struct Difference<'v> {
    pub path: Vec<Value<'v>>,
    pub sides: [Option<Value<'v>>; 2],
}

/// The first difference between two values, at any depth. Cycles are no difference.
pub fn difference<'v>(cx: &Context<'v>, left: Value<'v>, right: Value<'v>) -> Result<Option<Difference<'v>>> {
    /// A pair is remembered only after this many, which most comparisons never reach.
    const FEW: usize = 32;
    // Pairs of arrays, each with the index in the left one that is being looked at.
    let mut open = Vec::<(Array<'v>, Array<'v>, Option<u64>)>::new();
    let (mut sides, mut pairs, mut seen) = ([Some(left), Some(right)], 0, HashSet::default());
    loop {
        cx.poll()?;
        let mut surplus = None;
        let differs = match sides {
            [Some(left), Some(right)] if is_same(left, right) => false,
            [Some(left), Some(right)] => match left.as_table().zip(right.as_table()) {
                Some((left, right))
                    if (left.is_map(), left.class_name()) == (right.is_map(), right.class_name()) =>
                {
                    pairs += 1;
                    if pairs < FEW || seen.insert((left, right)) {
                        cx.check_memory(seen.len() * size_of::<[Array; 4]>() + size_of_val(&open[..]))?;
                        if right.count() > left.count() {
                            surplus = right.entries().find(|&(name, _)| by_name(left, name).is_none());
                        }
                        if surplus.is_none() {
                            open.push((left, right, None));
                        }
                    }
                    surplus.is_some()
                }
                _ => true,
            },
            _ => true,
        };
        if differs {
            let keys = open.iter().filter_map(|&(left, _, index)| Some(left.name_of(index?)));
            let path = keys.chain(surplus.map(|(name, _)| name)).collect();
            return Ok(Some(Difference {
                path,
                sides: surplus.map_or(sides, |(_, held)| [None, Some(held)]),
            }));
        }
        sides = loop {
            let Some((left, right, at)) = open.last_mut() else { return Ok(None) };
            *at = left.next_set(at.map_or(0, |index| index + 1));
            match *at {
                Some(index) => {
                    break [
                        Some(left.get(index)?),
                        by_name(*right, left.name_of(index)).map(Value::read).transpose()?,
                    ];
                }
                None => _ = open.pop(),
            }
        };
    }
}

/// The element with that key, or else the one without a key at that index.
fn by_name<'v>(array: Array<'v>, name: Value<'v>) -> Option<Value<'v>> {
    match name.as_int().filter(|_| !array.is_map()) {
        Some(index) => array.element(index as u64).filter(|_| array.key_at(index as u64).is_none()),
        None => array.lookup(name),
    }
}
