//! Patterns that never have a choice to take back, such as `^(\S+) (GET|POST) (\d+)`.
//!
//! An automaton waits for a table at each byte, and passes over a match up to three times to find its ends and
//! groups. These patterns need one plain pass. A match that is not near is still left to the automaton, which
//! skips ahead faster.

use std::ops::ControlFlow::{self, Break, Continue};

use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// The bytes that may be looked at in vain before the automaton takes over.
const PATIENCE: usize = 160;
const MAX_STEPS: usize = 48;

type ByteSet = [bool; 256];

pub struct Direct {
    steps: Vec<Step>,
    first: ByteSet,
    is_anchored: bool,
}

enum Step {
    /// No text here is a prefix of another.
    OneOf(Vec<Box<[u8]>>),
    Run {
        bytes: Box<ByteSet>,
        least: usize,
        most: usize,
    },
    /// Notes the position in this slot.
    Save(usize),
    End,
}

/// A failed attempt: how far it has looked, and how many starts it rules out.
struct Miss {
    reached: usize,
    hopeless: usize,
}

impl Direct {
    pub fn new(pattern: &Hir) -> Option<Self> {
        let mut direct = Self { steps: Vec::new(), first: [false; 256], is_anchored: false };
        pattern.properties().minimum_len().filter(|&len| len > 0)?;
        direct.add(pattern).filter(|()| direct.steps.len() <= MAX_STEPS)?;
        direct.first = first_bytes(&direct.steps);
        // Giving back the end of a run could help only if what follows might start with it.
        let has_no_choice = |(at, step): (usize, &Step)| match step {
            Step::Run { bytes, least, most } if least < most => {
                !bytes.iter().zip(first_bytes(&direct.steps[at + 1..])).any(|(&mine, next)| mine && next)
            }
            _ => true,
        };
        direct.steps.iter().enumerate().all(has_no_choice).then_some(direct)
    }

    /// The parser limits how deep this goes.
    fn add(&mut self, part: &Hir) -> Option<()> {
        let literal =
            |part: &Hir| if let HirKind::Literal(text) = part.kind() { Some(text.0.clone()) } else { None };
        let step = match part.kind() {
            HirKind::Concat(parts) => return parts.iter().try_for_each(|part| self.add(part)),
            HirKind::Capture(group) => {
                self.steps.push(Step::Save(2 * group.index as usize));
                self.add(&group.sub)?;
                Step::Save(2 * group.index as usize + 1)
            }
            HirKind::Look(Look::Start) if self.steps.is_empty() => {
                self.is_anchored = true;
                return Some(());
            }
            HirKind::Look(Look::End) => Step::End,
            HirKind::Literal(text) => Step::OneOf(vec![text.0.clone()]),
            HirKind::Alternation(choices) if choices.len() <= MAX_STEPS => {
                let mut texts: Vec<_> = choices.iter().map(literal).collect::<Option<_>>()?;
                texts.sort_unstable();
                texts
                    .is_sorted_by(|earlier, later| !later.starts_with(earlier))
                    .then_some(Step::OneOf(texts))?
            }
            HirKind::Repetition(repeat) if repeat.greedy => {
                let most = repeat.max.map_or(usize::MAX, |most| most as usize);
                Step::Run { bytes: byte_set(&repeat.sub)?, least: repeat.min as usize, most }
            }
            _ => Step::Run { bytes: byte_set(part)?, least: 1, most: 1 },
        };
        self.steps.push(step);
        Some(())
    }

    /// Whether there is a match from `from` on, which fills `slots`; or else where the search must go on.
    #[inline]
    pub fn search(
        &self,
        text: &[u8],
        from: usize,
        slots: &mut [Option<NonMaxUsize>],
    ) -> ControlFlow<bool, usize> {
        if self.is_anchored {
            return Break(from == 0 && self.attempt(text, 0, slots).is_ok());
        }
        let (mut start, mut end) = (from, from + PATIENCE);
        while start < end.min(text.len()) {
            if self.first[usize::from(text[start])] {
                match self.attempt(text, start, slots) {
                    Ok(()) => return Break(true),
                    Err(Miss { reached, hopeless }) => {
                        end = end.saturating_sub(reached - start);
                        start += hopeless;
                    }
                }
            } else {
                start += 1;
            }
        }
        if start < text.len() { Continue(start) } else { Break(false) }
    }

    #[inline(always)]
    fn attempt(&self, text: &[u8], start: usize, slots: &mut [Option<NonMaxUsize>]) -> Result<(), Miss> {
        let (mut at, mut hopeless) = (start, 1);
        for step in &self.steps {
            let rest = &text[at..];
            match *step {
                Step::OneOf(ref texts) => {
                    let is_next =
                        |text: &&[u8]| text.len() <= rest.len() && text.iter().zip(rest).all(|(a, b)| a == b);
                    at += texts
                        .iter()
                        .map(|text| &**text)
                        .find(is_next)
                        .ok_or(Miss { reached: at, hopeless })?
                        .len();
                }
                Step::Run { ref bytes, least, most } => {
                    let len = run_length(bytes, &rest[..rest.len().min(most)]);
                    // Any start inside a run that opens the match would end it in the same place.
                    if at == start && most == usize::MAX {
                        hopeless = len.max(1);
                    }
                    at += len;
                    if len < least {
                        return Err(Miss { reached: at, hopeless });
                    }
                }
                Step::Save(slot) => {
                    if let Some(slot) = slots.get_mut(slot) {
                        *slot = NonMaxUsize::new(at);
                    }
                }
                Step::End if rest.is_empty() => {}
                Step::End => return Err(Miss { reached: at, hopeless }),
            }
        }
        slots[..2].copy_from_slice(&[start, at].map(NonMaxUsize::new));
        Ok(())
    }
}

#[inline(always)]
fn run_length(bytes: &ByteSet, text: &[u8]) -> usize {
    text.iter().position(|&byte| !bytes[usize::from(byte)]).unwrap_or(text.len())
}

/// The bytes that a part matches, if it is one byte long.
fn byte_set(part: &Hir) -> Option<Box<ByteSet>> {
    let mut bytes = Box::new([false; 256]);
    let class = match part.kind() {
        HirKind::Literal(text) if let [byte] = *text.0 => {
            bytes[usize::from(byte)] = true;
            return Some(bytes);
        }
        HirKind::Class(Class::Bytes(class)) => class.clone(),
        HirKind::Class(Class::Unicode(class)) => class.to_byte_class()?,
        _ => return None,
    };
    class
        .iter()
        .flat_map(|range| range.start()..=range.end())
        .for_each(|byte| bytes[usize::from(byte)] = true);
    Some(bytes)
}

/// The bytes that what `steps` match can start with.
fn first_bytes(steps: &[Step]) -> ByteSet {
    let mut first = [false; 256];
    for step in steps {
        match step {
            Step::OneOf(texts) => texts.iter().for_each(|text| first[usize::from(text[0])] = true),
            Step::Run { bytes, .. } => first.iter_mut().zip(**bytes).for_each(|(any, this)| *any |= this),
            Step::Save(_) | Step::End => {}
        }
        if !matches!(step, Step::Save(_) | Step::Run { least: 0, .. }) {
            break;
        }
    }
    first
}
